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

/* Milliseconds that what is left after the command gets to answer SIGHUP. */
enum {
    LEFTOVER_GRACE = 250
};

void supervisor_finish(Supervisor *supervisor, int status)
{
    supervisor->status = status;
    event_base_loopbreak(supervisor->loop);
}

static void finish_with_command(Supervisor *supervisor, int outcome)
{
    const Relay *relay = supervisor->job.relay;
    supervisor->exited = outcome >= 0;
    supervisor->interrupt_group = relay != NULL && relay_was_interrupted(relay);
    supervisor->interrupted = outcome == -SIGINT && relay != NULL &&
                              terminal_is_controlling(supervisor->job.terminal) &&
                              (supervisor->interrupt_group || supervisor->interrupted);
    supervisor_finish(supervisor, (outcome < 0 ? STATUS_SIGNAL - outcome : outcome) & 0xff);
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
    if (received && message.kind == MESSAGE_LISTENER) {
        control_serve_inside(supervisor, message_take_descriptor(&message));
        return;
    }
    if (received && message.kind == MESSAGE_COPIED) {
        drop_copied(supervisor, message.value);
        return;
    }

    questions_dismiss(supervisor);
    if (received && message.kind == MESSAGE_STOPPED) {
        if (!job_stopped(&supervisor->job, message.value))
            signals_hang_up(supervisor, SIGHUP);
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
    hosts_tell_lookups(context);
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

/* Saves the window's title on the terminal's stack and sets ours; NULL takes the saved one back. */
static void show_title(const Terminal *terminal, const char *title)
{
    autofree char *text = title ? text_harmless(title) : NULL;
    autofree char *sequence =
        title ? xasprintf("\033[22;0t\033]0;%s\a", text) : xstrdup("\033[23;0t");
    terminal_write(terminal, sequence, strlen(sequence));
}

static void begin_relay(Supervisor *supervisor, int master)
{
    const Launch *launch = supervisor->launch;
    const Policy policy = {
        .clipboard = launch->scope->clipboard, launch->session->machine, SUPERVISOR_MARK};
    const RelayEvents events = {signals_lose_terminal, refusals_drop, on_prompt, drop_offer,
                                questions_key,         supervisor};
    supervisor->job.relay =
        relay_new(supervisor->loop, supervisor->job.terminal, master, policy, events);
    job_begin(&supervisor->job, supervisor->loop, master, launch->is_shell);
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

    signals_begin(supervisor);
    struct event *messages =
        event_new(supervisor->loop, job->channel, EV_READ | EV_PERSIST, on_message, supervisor);
    event_add(messages, NULL);
    message_limit_patience(job->channel);
    if (job->terminal != NULL)
        begin_relay(supervisor, master);
    changes_begin(supervisor);
    refusals_begin(supervisor);
    if (supervisor->gate != NULL)
        gatekeeper_watch(supervisor->gate, supervisor->loop, hosts_events(supervisor));
    message_send_text(job->channel, MESSAGE_OPEN_SOCKET, launch->session->site->socket);
    message_send(job->channel, MESSAGE_START, job->has_keyboard);

    control_begin(supervisor);
    supervisor_log(supervisor, "start", launch->scope->folder, NULL);
    event_base_dispatch(supervisor->loop);
    event_free(messages);
    if (supervisor->exited && rerun_offer(supervisor))
        event_base_dispatch(supervisor->loop);

    control_end(supervisor);
    gatekeeper_unwatch(supervisor->gate);
    questions_end(supervisor);
    hosts_tell_lookups(supervisor);
    job_end(job);
    if (titled)
        show_title(job->terminal, NULL);
    signals_end(supervisor);
}

static bool prepare(Supervisor *supervisor, Pumps *pumps, int *master)
{
    const Launch *launch = supervisor->launch;
    Error *error = supervisor->error;
    Job *job = &supervisor->job;
    if (supervisor->loop == NULL)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    if (launch->scope->network == NETWORK_FILTER &&
        (supervisor->gate = gatekeeper_start(
             launch, launch->scope->filter.ask && job->terminal != NULL, error)) == NULL)
        return false;
    if (!sandbox_start(supervisor->sandbox, launch->scope, launch->session, error))
        return false;
    job->channel = sandbox_channel(supervisor->sandbox);
    return (job->terminal == NULL ||
            (*master = handover_open_terminal(supervisor->sandbox, error)) >= 0) &&
           (supervisor->gate == NULL ||
            gatekeeper_connect(supervisor->gate, job->channel, error)) &&
           handover_command(job->channel, pumps, launch, job->terminal, error);
}

int supervisor_run(const Launch *launch, Sandbox *sandbox, Error *error)
{
    Supervisor supervisor = {
        .launch = launch,
        .error = error,
        .loop = open_loop(),
        .sandbox = sandbox,
        .job = {.channel = -1, .terminal = terminal_open()},
        .status = STATUS_FAILURE,
        .grace = LEFTOVER_GRACE,
    };
    Pumps pumps = {0};
    int master = -1;
    const bool started = prepare(&supervisor, &pumps, &master);
    if (started)
        supervise(&supervisor, master);

    terminal_close(supervisor.job.terminal);
    if (supervisor.job.channel >= 0)
        sandbox_end(sandbox, supervisor.grace);
    gatekeeper_end(supervisor.gate);
    const int cause = pumps_finish(&pumps);
    if (started) {
        changes_end(&supervisor);
        refusals_end(&supervisor);
        signals_restore(&supervisor);
    }
    sandbox_free(sandbox);
    if (supervisor.loop != NULL)
        event_base_free(supervisor.loop);

    if (cause != 0)
        fail(error, _("cannot pass on the command's input or output: %s"), translate_errno(cause));
    if (cause != 0 && supervisor.status == 0)
        return STATUS_FAILURE;
    signals_pass_on_interrupt(&supervisor);
    return supervisor.status;
}
