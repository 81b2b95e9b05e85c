#include "wrapper/supervisor/signals.h"

static const int handled_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                      SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH};
static const int crash_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGXCPU, SIGXFSZ};

struct Signals {
    Ending *ending;
    Job *job;
    Cards *cards;
    bool is_shell;
    struct event *events[COUNT(handled_signals)];
    struct sigaction on_hang_up; /* as they were */
    struct sigaction on_broken_pipe;
};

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

static void dismiss_cards(const Signals *signals)
{
    if (signals->cards != NULL)
        cards_dismiss(signals->cards);
}

void signals_lose_terminal(Signals *signals)
{
    dismiss_cards(signals);
    /* Under nohup, the command only loses its terminal. */
    if (is_ignored(SIGHUP))
        job_detach(signals->job);
    else
        ending_hang_up(signals->ending, SIGHUP);
}

static void on_signal(evutil_socket_t signal_number, short what, void *context)
{
    (void)what;
    Signals *signals = context;
    const Terminal *terminal = job_terminal(signals->job);
    const bool window_closed = terminal != NULL && terminal_is_gone(terminal);
    if (signal_number == SIGCONT) {
        dismiss_cards(signals);
        job_resume(signals->job);
    } else if (signal_number == SIGWINCH) {
        if (terminal != NULL)
            output_resize(job_output(signals->job));
        if (signals->cards != NULL)
            cards_draw(signals->cards);
    } else if ((signal_number == SIGHUP && (signals->is_shell || window_closed)) ||
               (signal_number == SIGTERM && signals->is_shell) || job_has_ended(signals->job)) {
        /* An interactive shell ignores SIGTERM, but whoever sends it wants this window ended. */
        ending_hang_up(signals->ending, signal_number);
    } else {
        job_signal(signals->job, signal_number);
    }
}

Signals *signals_new(Ending *ending, Terminal *terminal, Job *job, Cards *cards, bool is_shell)
{
    Signals *signals = NEW(Signals, ending, job, cards, .is_shell = is_shell);
    terminal_at_crash = terminal;
    atexit(restore_terminal);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &signals->on_broken_pipe);
    const struct sigaction on_crash = {.sa_handler = restore_and_crash,
                                       .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT(crash_signals); i++)
        sigaction(crash_signals[i], &on_crash, NULL);
    for (size_t i = 0; i < COUNT(handled_signals); i++) {
        signals->events[i] = evsignal_new(ending->loop, handled_signals[i], on_signal, signals);
        if (!is_ignored(handled_signals[i]))
            event_add(signals->events[i], NULL);
    }
    return signals;
}

void signals_stop(Signals *signals)
{
    terminal_at_crash = NULL;
    for (size_t i = 0; i < COUNT(handled_signals); i++)
        event_free(signals->events[i]);
    /* A closing window sends a second SIGHUP, which must not cut the grace short. */
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = SIG_IGN}, &signals->on_hang_up);
}

void signals_free(Signals *signals)
{
    if (signals->ending->restart->count > 0) {
        sigaction(SIGHUP, &signals->on_hang_up, NULL);
        sigaction(SIGPIPE, &signals->on_broken_pipe, NULL);
    }
    free(signals);
}
