/*
 * Measures scopeshelf beside its floors and peers. The contenders of a measure take turns, so that
 * a busy machine slows all alike, and each gets the median of its runs.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "tests/bench/bench.h"

#ifdef __APPLE__
extern char **environ;
#endif

enum {
    LOG_BYTES = 64 << 20
};

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* Runs a command on a PTY of its own, and reads all that it prints. */
double time_command(const char *const *command)
{
    static char sink[65536];
    const double start = now();
    int master;
    int slave;
    const pid_t child = fork_on_pty(&master, &slave, (struct winsize){50, 120, 0, 0});
    if (child < 0)
        err(1, "cannot start %s on a PTY", command[0]);
    if (child == 0) {
        execvp(command[0], (char *const *)command);
        _exit(127);
    }
    close(slave);
    while (read(master, sink, sizeof sink) > 0)
        continue;
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        errx(1, "%s failed: %.300s", command[0], sink);
    close(master);
    return now() - start;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The first contender is the floor. */
void measure(const char *what, Contender *contenders, size_t count, size_t runs)
{
    printf("\n%s (median of %zu)\n", what, runs);
    for (size_t run = 0; run < runs; run++)
        for (size_t i = 0; i < count; i++)
            contenders[i].milliseconds[run] = time_command(contenders[i].command);
    for (size_t i = 0; i < count; i++) {
        qsort(contenders[i].milliseconds, runs, sizeof(double), compare);
        const double median = contenders[i].milliseconds[runs / 2];
        printf("  %-28s %9.1f ms %6.2fx\n", contenders[i].name, median,
               median / contenders[0].milliseconds[runs / 2]);
    }
}

static void write_file(const char *path, const Buffer *content)
{
    autofree char *folder = path_parent(path);
    autoclose int fd = folder_create(folder) ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;
    if (fd < 0 || !file_write_all(fd, content->data, content->length))
        err(1, "%s", path);
}

void prepare(const char *script)
{
    time_command(COMMAND("sh", "-ec", script));
}

static void measure_start(const char *scopeshelf, const char *project)
{
    setenv("SCOPESHELF_BINARY", scopeshelf, 1);
    prepare(
        "mkdir ~/many ~/large; cd ~/many; mkdir $(seq 200); \"$SCOPESHELF_BINARY\" new many ~/project \"$PWD\"/*;"
        "cd ~/large; git init; for d in $(seq 100); do mkdir $d; (cd $d; touch $(seq 1000)); done; sync");
    const char *const *bubblewrap =
        COMMAND("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
                "--tmpfs", "/tmp", "--tmpfs", "/run", "--tmpfs", "/home", "--bind", project,
                project, "--remount-ro", "/home", "true");
    const char *const *seatbelt =
        COMMAND("sandbox-exec", "-p", "(version 1)(allow default)", "true");
    Contender contenders[] = {
        {BY_SYSTEM("bare bubblewrap", "bare sandbox-exec"), ON_MACOS ? seatbelt : bubblewrap},
        {"scopeshelf run . -- true", COMMAND(scopeshelf, "run", ".", "--", "true")},
        {"  among 100,000 files", COMMAND(scopeshelf, "run", "~/large", "--", "true")},
        {"  with 200 grants", COMMAND(scopeshelf, "run", "many", "--", "true")},
    };
    measure("Start and exit", contenders, COUNT(contenders), MOST_RUNS);
}

#define OPEN_ALL "sh", "-c", "! grep -r a files"

static void measure_files(const char *scopeshelf)
{
    prepare(
        "mkdir files; cd files; for d in $(seq 10); do mkdir $d; (cd $d; touch $(seq 1000)); done");
    Contender contenders[] = {
        {"outside", COMMAND(OPEN_ALL)},
        {"scopeshelf run", COMMAND(scopeshelf, "run", ".", "--", OPEN_ALL)},
        {"  with --watch", COMMAND(scopeshelf, "run", ".", "--watch", "--", OPEN_ALL)},
    };
    measure("Opening 10,000 files", contenders, COUNT(contenders), 11);
}

static void measure_output(const char *scopeshelf, const char *project)
{
    autobuffer log = {0};
    for (int line = 0; log.length < LOG_BYTES; line++)
        buffer_printf(
            &log,
            "\033[2m12:00:%02d\033[0m \033[32mINFO\033[0m compiled src/module_%d.c into an object in %d ms\n",
            line % 60, line, line % 997);
    autofree char *path = path_join(project, "log");
    write_file(path, &log);
    Contender contenders[] = {
        {"bare PTY", COMMAND("cat", "log")},
        {"scopeshelf run . -- cat", COMMAND(scopeshelf, "run", ".", "--", "cat", "log")},
        {"script", BY_SYSTEM(COMMAND("script", "-qec", "cat log", "/dev/null"),
                             COMMAND("script", "-q", "/dev/null", "cat", "log"))},
    };
    measure("64 MiB of coloured log", contenders, COUNT(contenders), 31);
}

static char *find_on_path(const char *name)
{
    autolist folders = list_split(getenv("PATH") ? getenv("PATH") : "", ":");
    EACH(folder, &folders) {
        autofree char *path = path_join(*folder, name);
        if (access(path, X_OK) == 0)
            return steal(&path);
    }
    return NULL;
}

static bool is_wanted(const char *only, const char *measure)
{
    return only == NULL || strcmp(only, measure) == 0;
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], CLIENT_COMMAND) == 0)
        return run_client(words[2]);
    if (count != 3)
        errx(2, "usage: bench SCOPESHELF EMPTY-FOLDER");
    static const char *const startup_files[] = {".profile", ".bashrc",    ".bash_logout",
                                                ".zshrc",   ".gitconfig", ".vimrc"};
    autofree char *home = path_join(words[2], "home");
    autofree char *project = path_join(home, "project");
    for (size_t i = 0; i < COUNT(startup_files); i++) {
        autofree char *path = path_join(home, startup_files[i]);
        write_file(path, &(Buffer){0});
    }
    const char *only = getenv("ONLY");
    autofree char *peer = find_on_path("srt");
    autofree char *self = file_real_path(words[0]);
    static char *no_variables[] = {NULL};
    environ = no_variables;
    setenv("HOME", home, 1);
    setenv("PATH", SYSTEM_PATH, 1);
    setenv("SHELL", "/bin/bash", 1);
    if (!folder_create(project) || chdir(project) != 0)
        err(1, "%s", project);
    prepare("git init");

    if (is_wanted(only, "start"))
        measure_start(words[1], project);
    if (is_wanted(only, "output"))
        measure_output(words[1], project);
    if (is_wanted(only, "files"))
        measure_files(words[1]);
    if (is_wanted(only, "network") && !ON_MACOS)
        measure_network(words[1], self, peer);
    return 0;
}
