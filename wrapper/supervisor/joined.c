#include "wrapper/supervisor/joined.h"

#include "banner/catalogue.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/supervisor/signals.h"

#include <sys/socket.h>

typedef struct {
    Handover command;
    Ending ending;
    struct event *init;
    Job *job;
    Signals *signals;
} Joined;

static void on_init(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Joined *joined = context;
    automessage message;
    const bool received = message_receive(channel, &message);
    if (received && message.kind == FROM_INIT_STOPPED) {
        job_stopped(joined->job, message.value);
    } else if (!received || message.kind != FROM_INIT_STARTED) {
        event_del(joined->init);
        handover_conclude(&joined->command, received ? &message : NULL, joined->job,
                          &joined->ending);
    }
}

static void on_loss(void *context)
{
    const Joined *joined = context;
    signals_lose_terminal(joined->signals);
}

static bool on_input(void *context, const char *bytes, size_t length)
{
    (void)context, (void)bytes, (void)length;
    return false;
}

static void on_drop(void *context, Hazard hazard)
{
    (void)context, (void)hazard;
}

static void on_prompt(void *context, bool is_held)
{
    const Joined *joined = context;
    if (is_held && job_output(joined->job) != NULL)
        output_release_prompt(job_output(joined->job));
}

static void relay(Joined *joined, int channel, Terminal *terminal, int master,
                  EscapeOptions options)
{
    joined->job = job_new(&joined->ending, terminal, channel);
    joined->signals =
        signals_new(&joined->ending, terminal, joined->job, NULL, joined->command.is_shell);
    joined->init = event_new(joined->ending.loop, channel, EV_READ | EV_PERSIST, on_init, joined);
    event_add(joined->init, NULL);
    if (terminal != NULL)
        job_attach(joined->job, master, joined->command.is_shell, options,
                   (InputEvents){on_loss, on_input, joined},
                   (OutputEvents){on_loss, on_drop, on_prompt, .context = joined});
    message_send(channel, TO_INIT_START, job_has_keyboard(joined->job));
    event_base_dispatch(joined->ending.loop);
    event_free(joined->init);
    job_detach(joined->job);
    signals_stop(joined->signals);
    signals_free(joined->signals);
}

int joined_run(int channel, const Scope *scope, Handover command, const char *hostname,
               Error *error)
{
    automessage ready;
    if (!message_receive(channel, &ready) || ready.kind != FROM_INIT_READY) {
        fail(error, _("the sandbox %s does not answer"), scope->name);
        return STATUS_FAILURE;
    }
    /* Only a sandbox that began with a shell has the files for the usual one. */
    autolist plain_shell = {0};
    list_add(&plain_shell, scope->shell);
    if (command.is_shell && !ready.value)
        command.arguments = &plain_shell;

    Joined joined = {command,
                     .ending = {ending_open_loop(), error, &(Config){0}, .status = STATUS_FAILURE}};
    Terminal *terminal = terminal_open();
    Pumps pumps = {0};
    const int master = terminal ? handover_open_terminal(channel, error) : -1;
    if (joined.ending.loop != NULL && (terminal == NULL || master >= 0) &&
        handover_command(channel, &pumps, &command, terminal, error))
        relay(&joined, channel, terminal, master,
              (EscapeOptions){scope->clipboard, hostname, TITLE_MARK, .folder = scope->folder,
                              scope->copying});
    const pid_t to_interrupt = joined.job ? job_interrupt_target(joined.job) : -1;
    job_free(joined.job);
    terminal_close(terminal);
    shutdown(channel, SHUT_WR);
    const int cause = pumps_finish(&pumps);
    if (joined.ending.loop != NULL)
        event_base_free(joined.ending.loop);
    if (cause != 0)
        fail(error, _("cannot pass on the command's input or output: %s"), translate_errno(cause));
    if (to_interrupt >= 0)
        kill(to_interrupt, SIGINT);
    return cause != 0 && joined.ending.status == 0 ? STATUS_FAILURE : joined.ending.status;
}
