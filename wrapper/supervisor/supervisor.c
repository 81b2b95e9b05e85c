#include "wrapper/supervisor/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/text.h"
#include "wrapper/init/protocol.h"
#include "wrapper/supervisor/handover.h"
#include "wrapper/supervisor/state.h"

/* Milliseconds that processes get to answer SIGHUP: after the command, and after the window. */
enum {
    LEFTOVER_GRACE = 250,
    HANG_UP_GRACE = 2000
};

static const int handled_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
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

void supervisor_finish(Supervisor *supervisor, int status)
{
    supervisor->status = status;
    event_base_loopbreak(supervisor->loop);
}

static void finish_with_command(Supervisor *supervisor, int outcome)
{
    const Relay *relay = supervisor->job.relay;
    supervisor->interrupt_group = relay != NULL && relay_was_interrupted(relay);
    supervisor->interrupted = outcome == -SIGINT && relay != NULL &&
                              terminal_is_controlling(supervisor->job.terminal) &&
                              (supervisor->interrupt_group || supervisor->interrupted);
    supervisor_finish(supervisor, (outcome < 0 ? STATUS_SIGNAL - outcome : outcome) & 0xff);
}

/* A calling shell ends its loop or script only if the command dies of the Ctrl-C. */
static void pass_on_interrupt(const Supervisor *supervisor)
{
    if (supervisor->interrupted && supervisor->status == STATUS_SIGNAL + SIGINT &&
        getsid(0) != getpid())
        kill(supervisor->interrupt_group ? 0 : getpid(), SIGINT);
}

static void hang_up(Supervisor *supervisor, int signal_number)
{
    supervisor->grace = HANG_UP_GRACE;
    supervisor_finish(supervisor, STATUS_SIGNAL + signal_number);
}

static void on_terminal_loss(void *context)
{
    Supervisor *supervisor = context;
    /* Under nohup, the command only loses its terminal. */
    if (is_ignored(SIGHUP))
        job_end(&supervisor->job);
    else
        hang_up(supervisor, SIGHUP);
}

static void on_signal(evutil_socket_t signal_number, short what, void *context)
{
    (void)what;
    Supervisor *supervisor = context;
    Job *job = &supervisor->job;
    const bool is_shell = supervisor->launch->is_shell;
    const bool window_closed = job->terminal != NULL && terminal_is_gone(job->terminal);

    if (signal_number == SIGCONT) {
        job_resume(job);
    } else if (signal_number == SIGWINCH) {
        if (job->relay != NULL)
            relay_resize(job->relay);
    } else if ((signal_number == SIGHUP && (is_shell || window_closed)) ||
               (signal_number == SIGTERM && is_shell)) {
        /* An interactive shell ignores SIGTERM, but whoever sends it wants this window ended. */
        hang_up(supervisor, signal_number);
    } else {
        job->stop_requested |= signal_number == SIGTSTP;
        supervisor->interrupted |= signal_number == SIGINT;
        message_send(job->channel, MESSAGE_SIGNAL, signal_number);
    }
}

static int explain_failure(const Launch *launch, const Message *message, Error *error)
{
    const char *program = launch->arguments->items[0];
    if (message->kind == MESSAGE_CANNOT_ENTER) {
        fail(error, _("cannot enter %s: %s"), launch->scope->folder,
             translate_errno(message->value));
        return STATUS_FAILURE;
    }
    if (message->kind != MESSAGE_CANNOT_RUN) {
        fail(error, "%s", _("the sandbox ended unexpectedly"));
        return STATUS_FAILURE;
    }
    if (message->value == ENOENT && strchr(program, '/') == NULL)
        fail(error, _("%s: command not found"), program);
    else
        fail(error, _("cannot run %s: %s"), program, translate_errno(message->value));
    if (launch->is_shell)
        return STATUS_FAILURE;
    return message->value == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static void on_message(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Supervisor *supervisor = context;
    automessage message;
    const bool received = message_receive(channel, &message);
    if (received && message.kind == MESSAGE_STOPPED) {
        if (!job_stopped(&supervisor->job, message.value))
            hang_up(supervisor, SIGHUP);
        return;
    }
    if (supervisor->job.relay != NULL)
        relay_drain(supervisor->job.relay);
    if (received && message.kind == MESSAGE_EXITED)
        finish_with_command(supervisor, message.value);
    else
        supervisor_finish(supervisor,
                          explain_failure(supervisor->launch, &message, supervisor->error));
}

static void on_prompt(void *context)
{
    changes_look(context, LOOK_ALL);
}

static struct event_base *open_loop(void)
{
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_IGNORE_ENV | EVENT_BASE_FLAG_NOLOCK);
    /* Only poll and select take every kind of descriptor, and macOS's poll fails on terminals. */
    event_config_require_features(config, EV_FEATURE_FDS);
#ifdef __APPLE__
    event_config_avoid_method(config, "kqueue");
    event_config_avoid_method(config, "poll");
#endif
    struct event_base *loop = event_base_new_with_config(config);
    event_config_free(config);
    return loop;
}

/* A signal that the caller ignores stays ignored, here and inside. */
static void watch_signals(Supervisor *supervisor, struct event **events)
{
    atexit(restore_terminal);
    signal(SIGPIPE, SIG_IGN);
    const struct sigaction on_crash = {.sa_handler = restore_and_crash,
                                       .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT(crash_signals); i++)
        sigaction(crash_signals[i], &on_crash, NULL);
    for (size_t i = 0; i < COUNT(handled_signals); i++) {
        events[i] = evsignal_new(supervisor->loop, handled_signals[i], on_signal, supervisor);
        if (!is_ignored(handled_signals[i]))
            event_add(events[i], NULL);
    }
}

/* Saves the window's title on the terminal's stack and sets ours; NULL takes the saved one back. */
static void show_title(const Terminal *terminal, const char *title)
{
    autofree char *text = title ? text_harmless(title) : NULL;
    autofree char *sequence =
        title ? xasprintf("\033[22;0t\033]0;%s\a", text) : xstrdup("\033[23;0t");
    terminal_write(terminal, sequence, strlen(sequence));
}

static void supervise(Supervisor *supervisor, int master)
{
    const Launch *launch = supervisor->launch;
    Job *job = &supervisor->job;
    if (launch->greet != NULL)
        launch->greet(launch->scope);
    const bool titled = launch->title != NULL && job->terminal != NULL;
    if (titled)
        show_title(job->terminal, launch->title);

    struct event *events[COUNT(handled_signals) + 1];
    watch_signals(supervisor, events);
    struct event **messages = &events[COUNT(handled_signals)];
    *messages =
        event_new(supervisor->loop, job->channel, EV_READ | EV_PERSIST, on_message, supervisor);
    event_add(*messages, NULL);
    if (job->terminal != NULL) {
        const Policy policy = {launch->scope->clipboard, launch->session->machine, SUPERVISOR_MARK};
        job->relay = relay_new(supervisor->loop, job->terminal, master, policy,
                               (RelayEvents){on_terminal_loss, NULL, on_prompt, supervisor});
        job_begin(job, supervisor->loop, master, launch->is_shell);
    }
    changes_begin(supervisor);
    message_limit_patience(job->channel);
    if (supervisor->gate != NULL)
        gatekeeper_watch(supervisor->gate, supervisor->loop, hosts_events(supervisor));
    message_send(job->channel, MESSAGE_START, job->has_keyboard);
    event_base_dispatch(supervisor->loop);
    gatekeeper_unwatch(supervisor->gate);

    job_end(job);
    if (titled)
        show_title(job->terminal, NULL);
    for (size_t i = 0; i < COUNT(events); i++)
        event_free(events[i]);
    /* A closing window sends a second SIGHUP, which must not cut the grace short. */
    signal(SIGHUP, SIG_IGN);
}

int supervisor_run(const Launch *launch, Error *error)
{
    const bool filters = launch->scope->network == NETWORK_FILTER;
    Gatekeeper *gate = filters ? gatekeeper_start(launch, false, error) : NULL;
    Sandbox *sandbox =
        gate != NULL || !filters ? sandbox_start(launch->scope, launch->session, error) : NULL;
    if (sandbox == NULL) {
        gatekeeper_end(gate);
        return STATUS_FAILURE;
    }

    Supervisor supervisor = {
        .launch = launch,
        .error = error,
        .loop = open_loop(),
        .job = {.channel = sandbox_channel(sandbox), .terminal = terminal_open()},
        .sandbox = sandbox,
        .gate = gate,
        .status = STATUS_FAILURE,
        .grace = LEFTOVER_GRACE,
    };
    Pumps pumps = {0};
    Terminal *terminal = terminal_at_crash = supervisor.job.terminal;
    const int master = terminal ? handover_open_terminal(sandbox, error) : -1;
    if (supervisor.loop == NULL)
        fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    else if ((terminal == NULL || master >= 0) &&
             (gate == NULL || gatekeeper_connect(gate, supervisor.job.channel, error)) &&
             handover_command(supervisor.job.channel, &pumps, launch, terminal, error))
        supervise(&supervisor, master);

    terminal_at_crash = NULL;
    terminal_close(terminal);
    sandbox_end(sandbox, supervisor.grace);
    gatekeeper_end(gate);
    list_free(&supervisor.refused_hosts);
    const int cause = pumps_finish(&pumps);
    changes_end(&supervisor);
    tell_the_rest(&supervisor);
    sandbox_free(sandbox);
    if (supervisor.loop != NULL)
        event_base_free(supervisor.loop);
    if (cause != 0)
        fail(error, _("cannot pass on the command's input or output: %s"), translate_errno(cause));
    if (cause != 0 && supervisor.status == 0)
        return STATUS_FAILURE;
    pass_on_interrupt(&supervisor);
    return supervisor.status;
}
