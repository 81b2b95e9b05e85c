#include "wrapper/supervisor/job.h"

#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wrapper/init/protocol.h"

/* A shell's `fg` sends no signal to a job that is running, so a waiting job has to look. */
static const struct timeval foreground_interval = {0, 200000};

static bool output_is_piped(void)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static void settle_keyboard(Job *job)
{
    if (job->relay == NULL)
        return;
    job->has_keyboard = job->wants_keyboard && terminal_is_foreground(job->terminal);
    if (job->has_keyboard)
        relay_take_keyboard(job->relay, output_is_piped());
    else
        relay_release_keyboard(job->relay);
    if (job->wants_keyboard && !job->has_keyboard)
        event_add(job->foreground_check, &foreground_interval);
    relay_resize(job->relay);
}

void job_resume(Job *job)
{
    settle_keyboard(job);
    message_send(job->channel, MESSAGE_RESUME, job->has_keyboard);
}

static void check_foreground(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Job *job = context;
    if (terminal_is_foreground(job->terminal))
        job_resume(job);
    else
        event_add(job->foreground_check, &foreground_interval);
}

/* A command that polls its input never gets stopped for it, so a line that nobody takes is its. */
static void offer_line(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Job *job = context;
    if (terminal_is_foreground(job->terminal) && terminal_is_cooked(job->terminal)) {
        job->wants_keyboard = true;
        job_resume(job);
    }
}

void job_begin(Job *job, struct event_base *loop, int master, bool is_shell)
{
    const bool reads_terminal = terminal_is_on(job->terminal, STDIN_FILENO);
    job->wants_keyboard =
        reads_terminal && (is_shell || !(output_is_piped() || terminal_is_taken(job->terminal)));
    job->foreground_check = evtimer_new(loop, check_foreground, job);
    job->line_typed = event_new(loop, job->terminal->fd, EV_READ, offer_line, job);
    if (reads_terminal && !job->wants_keyboard)
        event_add(job->line_typed, NULL);

    /*
     * Otherwise the modes are those of a line editor or pager, and the PTY's defaults are
     * better.
     */
    if (terminal_is_foreground(job->terminal) &&
        (job->wants_keyboard || terminal_is_cooked(job->terminal)))
        terminal_copy_modes(job->terminal, master);
    settle_keyboard(job);
}

void job_end(Job *job)
{
    if (job->relay == NULL)
        return;
    event_free(job->line_typed);
    event_free(job->foreground_check);
    relay_free(job->relay);
    job->relay = NULL;
}

/* Says whether it did stop: the kernel spares a group that no shell could continue. */
static bool stop(pid_t target, int signal_number)
{
    sigset_t continued;
    sigset_t original;
    sigset_t pending;
    struct sigaction handler;
    sigemptyset(&continued);
    sigaddset(&continued, SIGCONT);
    pthread_sigmask(SIG_BLOCK, &continued, &original);
    sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, &handler);
    kill(target, signal_number);
    sigaction(signal_number, &handler, NULL);
    sigpending(&pending);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return sigismember(&pending, SIGCONT) == 1;
}

bool job_stopped(Job *job, int signal_number)
{
    const bool for_terminal =
        job->relay != NULL && (signal_number == SIGTTIN || signal_number == SIGTTOU);
    job->wants_keyboard |= for_terminal;
    if (for_terminal && terminal_is_foreground(job->terminal)) {
        job_resume(job);
        return true;
    }
    /* Nobody outside would know to continue us. Whoever stopped it inside can continue it. */
    if (!for_terminal && !job->has_keyboard && !job->stop_requested)
        return true;
    /* Without job control, Ctrl-Z would not have stopped a plain command. */
    if (!job->stop_requested && !terminal_is_controlling(job->terminal)) {
        job_resume(job);
        return true;
    }

    if (job->relay != NULL) {
        relay_drain(job->relay);
        relay_release_keyboard(job->relay);
    }
    /* The rest of the pipeline stops too, unless the real terminal has told it already. */
    const pid_t target = job->stop_requested ? getpid() : 0;
    job->stop_requested = false;
    if (!stop(target, for_terminal ? signal_number : SIGTSTP) && for_terminal)
        return false;
    job_resume(job);
    return true;
}
