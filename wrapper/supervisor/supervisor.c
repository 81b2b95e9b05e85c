/* Creates the supervisor's parts, connects their events, and ends them in order. */
#include "wrapper/supervisor/supervisor.h"

#include "banner/catalogue.h"
#include "banner/verbose.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/supervisor/checkpointer.h"
#include "wrapper/supervisor/control_server.h"
#include "wrapper/supervisor/dragged_file.h"
#include "wrapper/supervisor/gate_reports.h"
#include "wrapper/supervisor/handover.h"
#include "wrapper/supervisor/later_matches.h"
#include "wrapper/supervisor/limiter.h"
#include "wrapper/supervisor/misses.h"
#include "wrapper/supervisor/rerun_card.h"
#include "wrapper/supervisor/signals.h"
#include "wrapper/supervisor/signing_agent.h"

enum {
    LEFTOVER_GRACE = 250 /* milliseconds, for what still runs after the command */
};

typedef struct {
    Policy *policy;
    Sandbox *sandbox;
    Ending ending;
    Terminal *terminal; /* NULL if there is none */
    GateProcess *gate;  /* NULL if the scope needs none */
    Pumps pumps;
    int master;
    struct event *init;
    Job *job;
    Signals *signals;
    Watched *watched; /* until `changes` has it */
    Changes *changes;
    Limiter *limiter;
    OfferContext offers;
    GateReports *gate_reports;
    Misses *misses;
    Checkpointer *checkpointer; /* NULL without undo */
    DraggedFile *dragged;
    LaterMatches *later_matches;
    LaterMatches *later_sockets;
    ControlServer *control;
    SigningAgent *signing; /* may be NULL */
    Handover command;
    Clients joining; /* kept open until init has them; see ipc/message.h */
} Supervisor;

static void on_joined(Supervisor *supervisor)
{
    Clients *joining = &supervisor->joining;
    if (joining->count == 0)
        return;
    close(joining->items[0]);
    memmove(joining->items, joining->items + 1, --joining->count * sizeof *joining->items);
    meter_set_expendable(sandbox_meter(supervisor->sandbox), joining->count > 0);
}

static void on_listener(Supervisor *supervisor, Message *message)
{
    const Policy *policy = supervisor->policy;
    if (message->value == SOCKET_FOR_CONTROL)
        control_server_add_inside(supervisor->control, message_take_descriptor(message));
    else if (policy_signs(policy) && supervisor->signing == NULL)
        supervisor->signing =
            signing_agent_new(supervisor->ending.loop, message_take_descriptor(message),
                              list_value(&policy->input.machine->environment, "SSH_AUTH_SOCK"),
                              supervisor->offers.reporter);
}

static void on_init(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Supervisor *supervisor = context;
    automessage message;
    const bool received = message_receive(channel, &message);
    if (received && message.kind == FROM_INIT_LISTENER) {
        on_listener(supervisor, &message);
        return;
    }
    if (received && message.kind == FROM_INIT_STARTED) {
        limiter_begin(supervisor->limiter, message.value);
        return;
    }
    if (received && message.kind == FROM_INIT_JOINED) {
        on_joined(supervisor);
        return;
    }
    if (received && message.kind == FROM_INIT_COPIED) {
        dragged_file_copied(supervisor->dragged, message.value);
        return;
    }
    cards_dismiss(supervisor->offers.cards);
    if (received && message.kind == FROM_INIT_STOPPED) {
        job_stopped(supervisor->job, message.value);
        return;
    }
    event_del(supervisor->init);
    handover_conclude(&supervisor->command, received ? &message : NULL, supervisor->job,
                      &supervisor->ending);
}

static void on_join(void *context, int client)
{
    Supervisor *supervisor = context;
    /* The child inherits init's place in line for the OOM killer. */
    meter_set_expendable(sandbox_meter(supervisor->sandbox), true);
    message_send_descriptor(sandbox_channel(supervisor->sandbox), TO_INIT_JOIN,
                            supervisor->command.is_shell, client);
    reporter_log(supervisor->offers.reporter, "joined", supervisor->policy->scope.folder, NULL);
    PUSH(&supervisor->joining, client);
}

static void on_loss(void *context)
{
    const Supervisor *supervisor = context;
    signals_lose_terminal(supervisor->signals);
}

static void on_drop(void *context, Hazard hazard)
{
    const Supervisor *supervisor = context;
    refusals_add_sequence(supervisor->offers.refusals, hazard);
}

static void on_prompt(void *context, bool is_held)
{
    const Supervisor *supervisor = context;
    gate_reports_tell_lookups(supervisor->gate_reports);
    limiter_tell_full_folders(supervisor->limiter);
    misses_at_prompt(supervisor->misses, output_follows_failure(job_output(supervisor->job)));
    checkpointer_request(supervisor->checkpointer, "command", NULL);
    /* A scan can take long, so it is limited along with the holds. */
    if (is_held)
        changes_scan_for_prompt(supervisor->changes);
}

static void on_output(void *context)
{
    const Supervisor *supervisor = context;
    gate_reports_expect_server(supervisor->gate_reports);
}

static bool on_input(void *context, const char *bytes, size_t length)
{
    const Supervisor *supervisor = context;
    /* A terminal also sends replies and focus events, which start with an escape. */
    if (*bytes != '\033')
        misses_on_keys(supervisor->misses, bytes, length);
    /* Enter may start a command, which should find what the user has changed outside meanwhile. */
    if (memchr(bytes, '\r', length) != NULL) {
        sandbox_refresh(supervisor->sandbox);
        /* In any agent, it also begins a turn. */
        autofree char *program =
            supervisor->checkpointer ? sandbox_program_name(job_foreground(supervisor->job)) : NULL;
        checkpointer_request(supervisor->checkpointer, "input", program);
    }
    return dragged_file_intercept(supervisor->dragged, bytes, length);
}

static void on_own_file_lost(void *context)
{
    const Supervisor *supervisor = context;
    control_server_restore(supervisor->control);
}

static void watch_sockets(void *context)
{
    Supervisor *supervisor = context;
    later_matches_free(supervisor->later_sockets);
    supervisor->later_sockets = later_sockets_new(&supervisor->offers);
}

/* A shell's title goes on the terminal's stack of titles, and comes off again at the end. */
static void set_title(const Supervisor *supervisor, bool ours)
{
    const char *type = list_value(&supervisor->policy->environment, "TERM");
    if (supervisor->terminal == NULL || !policy_is_for_shell(supervisor->policy) || type == NULL ||
        text_equal(type, "dumb") || text_equal(type, "linux"))
        return;
    autofree char *label = text_escape(supervisor->policy->scope.label);
    autofree char *sequence =
        ours ? xasprintf("\033[22;0t\033]0;" TITLE_MARK "%s\a", label) : xstrdup("\033[23;0t");
    terminal_write(supervisor->terminal, sequence, strlen(sequence));
}

/* Everything up to the moment at which init has the command, and waits for the word to start. */
static bool prepare(Supervisor *supervisor)
{
    Policy *policy = supervisor->policy;
    Error *error = supervisor->ending.error;
    supervisor->command = (Handover){&policy->arguments, &policy->environment, policy->scope.folder,
                                     policy_is_for_shell(policy)};
    if (supervisor->ending.loop == NULL)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    if (scope_has_gate(&policy->scope) &&
        (supervisor->gate = gate_process_start(policy, supervisor->terminal != NULL, error)) ==
            NULL)
        return false;
    /* This fills the time that the back end still needs to get ready. */
    supervisor->watched = watched_new(&policy->scope, 0);
    verbose_step(_("noted the watched files"));
    if (!sandbox_start(supervisor->sandbox, &policy->scope, &policy->session, error))
        return false;
    verbose_step(_("the kernel enforces the rules"));
    /* The kernel may have refused a cgroup that seemed within reach, and the banner must say so. */
    Caps *caps = &policy->scope.limits;
    caps->polled = (caps->memory > 0 || caps->processes > 0) &&
                   meter_cgroup_entry(sandbox_meter(supervisor->sandbox)) < 0;
    const int channel = sandbox_channel(supervisor->sandbox);
    if ((supervisor->terminal != NULL &&
         (supervisor->master = handover_open_terminal(channel, error)) < 0) ||
        (supervisor->gate != NULL && !gate_process_connect(supervisor->gate, channel, error)) ||
        !handover_command(channel, &supervisor->pumps, &supervisor->command, supervisor->terminal,
                          error)) {
        sandbox_end(supervisor->sandbox, 0);
        return false;
    }
    return true;
}

static void create_parts(Supervisor *supervisor)
{
    Policy *policy = supervisor->policy;
    Sandbox *sandbox = supervisor->sandbox;
    Ending *ending = &supervisor->ending;
    struct event_base *loop = ending->loop;
    const int channel = sandbox_channel(sandbox);
    Job *job = supervisor->job = job_new(ending, supervisor->terminal, channel);
    Reporter *reporter = reporter_new(loop, job, policy->scope.name, policy->storage.log);
    Cards *cards =
        cards_new(loop, job, reporter, policy->scope.label, &policy->input.machine->environment);
    supervisor->signals =
        signals_new(ending, supervisor->terminal, job, cards, policy_is_for_shell(policy));
    supervisor->changes = changes_new(ending, policy, supervisor->watched, sandbox_guard(sandbox),
                                      job, reporter, on_own_file_lost, supervisor);
    supervisor->limiter = limiter_new(loop, &policy->scope, sandbox_meter(sandbox),
                                      policy_is_for_shell(policy), reporter);
    supervisor->offers =
        (OfferContext){ending,
                       policy,
                       reporter,
                       cards,
                       refusals_new(policy->input.machine, reporter),
                       grants_new(ending, policy, sandbox, supervisor->gate, supervisor->changes),
                       supervisor->changes,
                       sandbox};
    supervisor->gate_reports = gate_reports_new(&supervisor->offers, supervisor->gate);
    supervisor->misses = misses_new(&supervisor->offers);
    supervisor->later_matches = later_matches_new(&supervisor->offers);
    watch_sockets(supervisor);
    grants_follow(supervisor->offers.grants, watch_sockets, supervisor);
    supervisor->dragged = dragged_file_new(loop, policy, channel, job, reporter, cards);
    supervisor->init = event_new(loop, channel, EV_READ | EV_PERSIST, on_init, supervisor);
    event_add(supervisor->init, NULL);
    message_set_timeout(channel);
}

static void run_command(Supervisor *supervisor)
{
    const Policy *policy = supervisor->policy;
    const int channel = sandbox_channel(supervisor->sandbox);
    if (supervisor->terminal != NULL)
        job_attach(supervisor->job, supervisor->master, policy_is_for_shell(policy),
                   (EscapeOptions){policy->scope.clipboard, policy->session.hostname, TITLE_MARK,
                                   .folder = policy->scope.folder, policy->scope.copying},
                   (InputEvents){on_loss, on_input, supervisor},
                   (OutputEvents){on_loss, on_drop, on_prompt, on_output, supervisor});
    limiter_prepare_command(supervisor->limiter, channel);
    message_send_text(channel, TO_INIT_OPEN_SOCKET, policy->backend.socket);
    autofree char *agent = xstrdup(list_value(&policy->environment, "SSH_AUTH_SOCK"));
    if (policy_signs(policy))
        message_send_whole(channel, &(Message){TO_INIT_OPEN_SOCKET, SOCKET_FOR_SIGNING, agent, -1});
    message_send(channel, TO_INIT_START, job_has_keyboard(supervisor->job));
    supervisor->control =
        control_server_new(&supervisor->offers, supervisor->job, on_join, supervisor);
    autofree char *command = policy_command_line(policy);
    reporter_log(supervisor->offers.reporter, "start", policy->scope.folder, command);
    event_base_dispatch(supervisor->ending.loop);
    event_free(supervisor->init);
    misses_conclude(supervisor->misses);
    if (supervisor->ending.exited && supervisor->ending.grace == LEFTOVER_GRACE &&
        rerun_card_ask(&supervisor->offers, supervisor->terminal))
        event_base_dispatch(supervisor->ending.loop);
}

/* The terminal is given back first, and nothing waits for a survey until the sandbox is gone. */
static void end_sandbox(Supervisor *supervisor)
{
    control_server_close(supervisor->control);
    signing_agent_free(supervisor->signing);
    gate_process_stop_reading(supervisor->gate);
    cards_dismiss(supervisor->offers.cards);
    gate_reports_tell_lookups(supervisor->gate_reports);
    job_detach(supervisor->job);
    set_title(supervisor, false);
    signals_stop(supervisor->signals);
    grants_close(supervisor->offers.grants);
    sandbox_end(supervisor->sandbox, supervisor->ending.grace);
}

static void tell_first_writes(const Policy *policy, Reporter *reporter)
{
    autolist paths = private_data_first_writes(&policy->private_data, &policy->scope);
    autolist shown = {0};
    EACH(path, &paths)
        list_take(&shown, path_abbreviate(*path, policy->scope.home));
    autofree char *all = list_join(&shown, ", ");
    if (shown.count > 0)
        reporter_tell(
            reporter,
            _("what was written to %s is kept for this sandbox only; your own files there are unchanged"),
            all);
}

static void free_parts(Supervisor *supervisor)
{
    const OfferContext *offers = &supervisor->offers;
    control_server_free(supervisor->control);
    EACH(client, &supervisor->joining)
        close(*client);
    free(supervisor->joining.items);
    misses_conclude(supervisor->misses);
    misses_free(supervisor->misses);
    gate_reports_free(supervisor->gate_reports);
    dragged_file_free(supervisor->dragged);
    later_matches_free(supervisor->later_matches);
    later_matches_free(supervisor->later_sockets);
    changes_wait(supervisor->changes);
    grants_free(offers->grants);
    changes_free(supervisor->changes);
    Terminal *terminal = supervisor->checkpointer ? terminal_open() : NULL;
    checkpointer_end(supervisor->checkpointer, (Progress){terminal, .master = -1});
    terminal_close(terminal);
    limiter_free(supervisor->limiter);
    if (policy_is_for_shell(supervisor->policy))
        tell_first_writes(supervisor->policy, offers->reporter);
    if (supervisor->ending.restart->count == 0)
        refusals_sum_up(offers->refusals);
    autofree char *status = xasprintf("%d", supervisor->ending.status);
    reporter_log(offers->reporter, "exit", status, NULL);
    refusals_free(offers->refusals);
    cards_free(offers->cards);
    reporter_free(offers->reporter);
    signals_free(supervisor->signals);
    job_free(supervisor->job);
}

int supervisor_run(Policy *policy, Sandbox *sandbox, void (*greet)(const Scope *scope),
                   Config *restart, Error *error)
{
    Supervisor supervisor = {
        policy,
        sandbox,
        {ending_open_loop(), error, restart, STATUS_FAILURE, .grace = LEFTOVER_GRACE},
        terminal_open(),
        .master = -1};
    pid_t to_interrupt = -1;
    const bool started = prepare(&supervisor);
    if (started) {
        create_parts(&supervisor);
        verbose_step(_("the command starts"));
        verbose_switch(false);
        if (greet != NULL)
            greet(&policy->scope);
        supervisor.checkpointer =
            checkpointer_start(supervisor.ending.loop, policy, supervisor.offers.reporter,
                               (Progress){supervisor.terminal, .master = supervisor.master});
        set_title(&supervisor, true);
        run_command(&supervisor);
        end_sandbox(&supervisor);
        to_interrupt = job_interrupt_target(supervisor.job);
    }
    terminal_close(supervisor.terminal);
    gate_process_end(supervisor.gate);
    const int cause = pumps_finish(&supervisor.pumps);
    if (started)
        free_parts(&supervisor);
    else
        watched_free(supervisor.watched);
    sandbox_free(sandbox);
    if (supervisor.ending.loop != NULL)
        event_base_free(supervisor.ending.loop);

    if (cause != 0)
        fail(error, _("cannot pass on the command's input or output: %s"), translate_errno(cause));
    if (cause != 0 && supervisor.ending.status == 0)
        return STATUS_FAILURE;
    if (to_interrupt >= 0)
        kill(to_interrupt, SIGINT);
    return supervisor.ending.status;
}
