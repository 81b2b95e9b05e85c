#include "wrapper/supervisor/job.h"

#include "wrapper/ipc/init_channel.h"

/* A shell's `fg` sends no signal to a job that is running, so a waiting job has to look. */
static const struct timeval foreground_interval = {0, 200000};

struct Job {
    Ending *ending;
    Terminal *terminal;
    int channel;
    int master;
    Input *input;
    Output *output;
    struct event *line_typed;
    struct event *foreground_check;
    void (*after_output)(Job *job); /* set while the command's last output is being written */
    int stop_signal;
    int status;
    bool wants_keyboard;
    bool has_keyboard;
    bool stop_requested;
    bool got_interrupt;
    bool has_ended;
    pid_t interrupt_target;
};

static bool output_is_piped(void)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static void settle_keyboard(Job *job)
{
    if (job->input == NULL)
        return;
    job->has_keyboard = job->wants_keyboard && terminal_is_foreground(job->terminal);
    if (job->has_keyboard)
        input_take_keyboard(job->input, output_is_piped());
    else
        input_release_keyboard(job->input);
    if (job->wants_keyboard && !job->has_keyboard)
        event_add(job->foreground_check, &foreground_interval);
    output_resize(job->output);
}

void job_resume(Job *job)
{
    settle_keyboard(job);
    message_send(job->channel, TO_INIT_RESUME, job->has_keyboard);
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

/* The kernel never stops a command that only polls its input, so it gets any unread line. */
static void offer_line(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Job *job = context;
    if (terminal_is_foreground(job->terminal) && terminal_is_cooked(job->terminal)) {
        job->wants_keyboard = true;
        job_resume(job);
    }
}

Job *job_new(Ending *ending, Terminal *terminal, int channel)
{
    return NEW(Job, ending, terminal, channel, .interrupt_target = -1);
}

void job_attach(Job *job, int master, bool is_shell, EscapeOptions options, InputEvents input,
                OutputEvents output)
{
    struct event_base *loop = job->ending->loop;
    evutil_make_socket_nonblocking(master);
    job->master = master;
    job->input = input_new(loop, job->terminal, master, input);
    job->output = output_new(loop, job->terminal, master, options, output);
    const bool reads_terminal = terminal_is_on(job->terminal, STDIN_FILENO);
    job->wants_keyboard =
        reads_terminal && (is_shell || !(output_is_piped() || terminal_is_taken(job->terminal)));
    job->foreground_check = evtimer_new(loop, check_foreground, job);
    job->line_typed = event_new(loop, job->terminal->fd, EV_READ, offer_line, job);
    if (reads_terminal && !job->wants_keyboard)
        event_add(job->line_typed, NULL);

    /* The PTY keeps its defaults if the terminal has the modes of a line editor or a pager. */
    if (terminal_is_foreground(job->terminal) &&
        (job->wants_keyboard || terminal_is_cooked(job->terminal)))
        terminal_copy_modes(job->terminal, master);
    settle_keyboard(job);
}

static void on_flushed(void *context)
{
    Job *job = context;
    void (*next)(Job *) = job->after_output;
    job->after_output = NULL;
    if (next != NULL)
        next(job);
}

static void after_output(Job *job, void (*next)(Job *job))
{
    job->after_output = next;
    if (job->output != NULL)
        output_flush(job->output, on_flushed, job);
    else
        on_flushed(job);
}

void job_detach(Job *job)
{
    if (job->input == NULL)
        return;
    event_free(job->line_typed);
    event_free(job->foreground_check);
    output_free(job->output);
    input_free(job->input);
    close(job->master);
    job->input = NULL;
    job->output = NULL;
    if (!event_base_got_break(job->ending->loop))
        on_flushed(job);
}

void job_free(Job *job)
{
    free(job);
}

const Terminal *job_terminal(const Job *job)
{
    return job->input ? job->terminal : NULL;
}

Input *job_input(const Job *job)
{
    return job->input;
}

Output *job_output(const Job *job)
{
    return job->output;
}

pid_t job_foreground(const Job *job)
{
    return job->input ? tcgetpgrp(job->master) : -1;
}

bool job_has_keyboard(const Job *job)
{
    return job->has_keyboard;
}

bool job_can_lend_terminal(const Job *job)
{
    return job->input != NULL && job->after_output == NULL &&
           terminal_is_foreground(job->terminal) &&
           (job->has_keyboard ? terminal_is_taken : terminal_is_cooked)(job->terminal);
}

bool job_has_ended(const Job *job)
{
    return job->has_ended;
}

void job_signal(Job *job, int signal_number)
{
    job->stop_requested |= signal_number == SIGTSTP;
    job->got_interrupt |= signal_number == SIGINT;
    message_send(job->channel, TO_INIT_SIGNAL, signal_number);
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

static void stop_too(Job *job)
{
    if (job->input != NULL)
        input_release_keyboard(job->input);
    /* The rest of the pipeline stops too, unless the real terminal has told it already. */
    const pid_t target = job->stop_requested ? getpid() : 0;
    job->stop_requested = false;
    if (stop(target, job->stop_signal) || job->stop_signal == SIGTSTP)
        job_resume(job);
    else
        ending_hang_up(job->ending, SIGHUP);
}

void job_stopped(Job *job, int signal_number)
{
    const bool for_terminal =
        job->input != NULL && (signal_number == SIGTTIN || signal_number == SIGTTOU);
    job->wants_keyboard |= for_terminal;
    /* Nobody outside would know to continue us. Whoever stopped it inside can continue it. */
    if (!for_terminal && !job->has_keyboard && !job->stop_requested)
        return;
    /* Without job control, Ctrl-Z would not have stopped a plain command. */
    if ((for_terminal && terminal_is_foreground(job->terminal)) ||
        (!job->stop_requested && !terminal_is_controlling(job->terminal))) {
        job_resume(job);
        return;
    }
    job->stop_signal = for_terminal ? signal_number : SIGTSTP;
    after_output(job, stop_too);
}

static void end_loop(Job *job)
{
    ending_set(job->ending, job->status);
}

/* A calling shell ends its loop or script only if scopeshelf too dies of the Ctrl-C. */
void job_exited(Job *job, int status, int signal_number)
{
    if (signal_number == SIGINT && job->input != NULL && terminal_is_controlling(job->terminal) &&
        getsid(0) != getpid()) {
        /* A raw terminal has not signalled the rest of the pipeline. */
        const bool typed = input_was_interrupted(job->input);
        job->interrupt_target = typed ? 0 : job->got_interrupt ? getpid() : -1;
    }
    job->status = status;
    job->has_ended = true;
    after_output(job, end_loop);
}

pid_t job_interrupt_target(const Job *job)
{
    return job->ending->status == STATUS_SIGNAL + SIGINT ? job->interrupt_target : -1;
}
