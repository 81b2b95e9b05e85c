/* The ways to take one figure. Each runs its command on a PTY of its own. */
#include <dirent.h>
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/bench/bench.h"
#include "tests/support/family.h"

enum {
    TIMEOUT_SECONDS = 120,
    KEYS = 500,
    KEY_MILLISECONDS = 1,
    SETTLING_MILLISECONDS = 1000,
    IDLE_MILLISECONDS = 10000
};

typedef struct {
    const char *name;
    pid_t pid;
    int master;
    double start;
    char last[65536]; /* read */
} Run;

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double quantile(double *figures, size_t count, double share)
{
    qsort(figures, count, sizeof *figures, compare);
    return figures[(size_t)(share * (double)count)];
}

static Run *begin(const char *const *command)
{
    static Run run;
    int slave;
    run.name = command[0];
    run.start = now();
    run.pid = fork_on_pty(&run.master, &slave, (struct winsize){50, 120, 0, 0});
    if (run.pid < 0)
        err(1, "cannot start %s on a PTY", command[0]);
    if (run.pid == 0) {
        execvp(command[0], (char *const *)command);
        _exit(STATUS_NOT_FOUND);
    }
    close(slave);
    alarm(TIMEOUT_SECONDS);
    return &run;
}

static bool read_more(Run *run)
{
    const ssize_t got = read(run->master, run->last, sizeof run->last - 1);
    if (got > 0)
        run->last[got] = '\0';
    return got > 0;
}

static void await_success(const Run *run)
{
    int status;
    if (waitpid(run->pid, &status, 0) != run->pid || status != 0)
        errx(1, "%s failed: %.300s", run->name, run->last);
    close(run->master);
}

static Run *begin_until_ready(const char *const *command)
{
    Run *run = begin(command);
    while (read_more(run))
        if (strstr(run->last, READY) != NULL)
            return run;
    errx(1, "%s did not get ready: %.300s", run->name, run->last);
}

/* The kernel hangs up on whatever the session's leader leaves behind. */
static void end(Run *run)
{
    if (write(run->master, "exit\r", strlen("exit\r")) < 0)
        err(1, "cannot end %s", run->name);
    while (read_more(run))
        continue;
    await_success(run);
}

double until_exit(const char *const *command)
{
    Run *run = begin(command);
    while (read_more(run))
        continue;
    await_success(run);
    return now() - run->start;
}

/* Or until it ends, if that comes first. */
double until_ready(const char *const *command)
{
    Run *run = begin(command);
    bool running;
    while ((running = read_more(run)) && strstr(run->last, READY) == NULL)
        continue;
    if (!running)
        await_success(run);
    const double elapsed = now() - run->start;
    if (running)
        end(run);
    return elapsed;
}

double printed_figure(const char *const *command)
{
    Run *run = begin(command);
    double figure = 0;
    while (read_more(run))
        if (strchr(run->last, '=') != NULL)
            figure = strtod(strrchr(run->last, '=') + 1, NULL);
    await_success(run);
    if (figure <= 0)
        errx(1, "%s printed no figure: %.300s", run->name, run->last);
    return figure;
}

double slow_echo(const char *const *command)
{
    static double delays[KEYS];
    Run *run = begin_until_ready(command);
    for (size_t key = 0; key < KEYS; key++) {
        poll(NULL, 0, KEY_MILLISECONDS);
        const double pressed = now();
        if (write(run->master, "k", 1) != 1 || !read_more(run) || !text_equal(run->last, "k"))
            errx(1, "%s does not echo: %.300s", run->name, run->last);
        delays[key] = now() - pressed;
    }
    end(run);
    return quantile(delays, KEYS, 0.99);
}

/* Over the run's processes, but for the client. */
static double sum(const Run *run, long (*figure_of)(pid_t process))
{
    AUTO(family_free) Family family = family_of(run->pid);
    long total = 0;
    EACH(member, &family)
        total += text_equal(member->name, "client") ? 0 : figure_of(member->pid);
    return (double)total;
}

double idle_memory(const char *const *command)
{
    Run *run = begin_until_ready(command);
    poll(NULL, 0, SETTLING_MILLISECONDS);
    const double kibibytes = sum(run, process_proportional_memory);
    end(run);
    return kibibytes * 1024 / 1e6;
}

double idle_wake_ups(const char *const *command)
{
    Run *run = begin_until_ready(command);
    poll(NULL, 0, SETTLING_MILLISECONDS);
    const double before = sum(run, process_switches);
    poll(NULL, 0, IDLE_MILLISECONDS);
    const double after = sum(run, process_switches);
    end(run);
    return after - before;
}
