#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "wrapper/init/protocol.h"
#include "wrapper/supervisor/state.h"

/* Milliseconds that processes get to answer SIGHUP when the window closes. */
enum {
    HANG_UP_GRACE = 2000
};

static const int handled_signals[HANDLED_SIGNALS] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                                     SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH};
static const int crash_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGXCPU, SIGXFSZ};

static Terminal *volatile terminal_at_crash;

static void restore_terminal(void)
{
    if (terminal_at_crash != NULL)
        terminal_restore(terminal_at_crash);
}

static void restore_and_crash(int signal_number)
{
    restore_terminal();
    raise(signal_number);
}

static bool is_ignored(int signal_number)
{
    struct sigaction current;
    return sigaction(signal_number, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

void signals_hang_up(Supervisor *supervisor, int signal_number)
{
    supervisor->grace = HANG_UP_GRACE;
    supervisor_finish(supervisor, STATUS_SIGNAL + signal_number);
}

void signals_lose_terminal(void *context)
{
    Supervisor *supervisor = context;
    questions_dismiss(supervisor);
    /* Under nohup, the command only loses its terminal. */
    if (is_ignored(SIGHUP))
        job_end(&supervisor->job);
    else
        signals_hang_up(supervisor, SIGHUP);
}

static void on_signal(evutil_socket_t signal_number, short what, void *context)
{
    (void)what;
    Supervisor *supervisor = context;
    Job *job = &supervisor->job;
    const bool is_shell = supervisor->launch->is_shell;
    const bool window_closed = job->terminal != NULL && terminal_is_gone(job->terminal);

    if (signal_number == SIGCONT) {
        questions_dismiss(supervisor);
        job_resume(job);
    } else if (signal_number == SIGWINCH) {
        if (job->relay != NULL)
            relay_resize(job->relay);
        questions_draw(supervisor);
    } else if ((signal_number == SIGHUP && (is_shell || window_closed)) ||
               (signal_number == SIGTERM && is_shell) || supervisor->exited) {
        /* An interactive shell ignores SIGTERM, but whoever sends it wants this window ended. */
        signals_hang_up(supervisor, signal_number);
    } else {
        job->stop_requested |= signal_number == SIGTSTP;
        supervisor->interrupted |= signal_number == SIGINT;
        message_send(job->channel, MESSAGE_SIGNAL, signal_number);
    }
}

/* A signal that the caller ignores stays ignored, here and inside. */
void signals_begin(Supervisor *supervisor)
{
    Signals *signals = &supervisor->signals;
    terminal_at_crash = supervisor->job.terminal;
    atexit(restore_terminal);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &signals->on_broken_pipe);
    const struct sigaction on_crash = {.sa_handler = restore_and_crash,
                                       .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT(crash_signals); i++)
        sigaction(crash_signals[i], &on_crash, NULL);
    for (size_t i = 0; i < HANDLED_SIGNALS; i++) {
        signals->events[i] =
            evsignal_new(supervisor->loop, handled_signals[i], on_signal, supervisor);
        if (!is_ignored(handled_signals[i]))
            event_add(signals->events[i], NULL);
    }
}

void signals_end(Supervisor *supervisor)
{
    terminal_at_crash = NULL;
    for (size_t i = 0; i < HANDLED_SIGNALS; i++)
        event_free(supervisor->signals.events[i]);
    /* A closing window sends a second SIGHUP, which must not cut the grace short. */
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = SIG_IGN}, &supervisor->signals.on_hang_up);
}

void signals_restore(const Supervisor *supervisor)
{
    if (supervisor->launch->again->count == 0)
        return;
    sigaction(SIGHUP, &supervisor->signals.on_hang_up, NULL);
    sigaction(SIGPIPE, &supervisor->signals.on_broken_pipe, NULL);
}

/* A calling shell ends its loop or script only if the command dies of the Ctrl-C. */
void signals_pass_on_interrupt(const Supervisor *supervisor)
{
    if (supervisor->interrupted && supervisor->status == STATUS_SIGNAL + SIGINT &&
        getsid(0) != getpid())
        kill(supervisor->interrupt_group ? 0 : getpid(), SIGINT);
}
