/* Creates the supervisor's parts, connects their events, and ends them in order. */
#include "wrapper/supervisor/supervisor.h"

#include "banner/catalogue.h"
#include "banner/verbose.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/supervisor/control_server.h"
#include "wrapper/supervisor/dragged_file.h"
#include "wrapper/supervisor/gate_reports.h"
#include "wrapper/supervisor/handover.h"
#include "wrapper/supervisor/later_matches.h"
#include "wrapper/supervisor/limiter.h"
#include "wrapper/supervisor/rerun_card.h"
#include "wrapper/supervisor/signals.h"

#define TITLE_MARK "[sandbox] "

enum {
    LEFTOVER_GRACE = 250 /* milliseconds, for what still runs after the command */
};

typedef struct {
    Policy *policy;
    Sandbox *sandbox;
    Ending ending;
    Terminal *terminal; /* NULL if there is none */
    GateProcess *gate;  /* NULL without the filter */
    Pumps pumps;
    int master;
    struct event *init;
    Job *job;
    Signals *signals;
    Changes *changes;
    Limiter *limiter;
    OfferContext offers;
    GateReports *gate_reports;
    DraggedFile *dragged;
    LaterMatches *later_matches;
    ControlServer *control;
} Supervisor;

static int explain_failure(const Policy *policy, const Message *message, Error *error)
{
    const char *program = policy->arguments.items[0];
    if (message != NULL && message->kind == FROM_INIT_CANNOT_ENTER) {
        fail(error, _("cannot enter %s: %s"), policy->scope.folder,
             translate_errno(message->value));
        return STATUS_FAILURE;
    }
    if (message != NULL && message->kind == FROM_INIT_CANNOT_LIMIT) {
        fail(error, _("cannot apply the limits: %s"), translate_errno(message->value));
        return STATUS_FAILURE;
    }
    if (message == NULL || message->kind != FROM_INIT_CANNOT_RUN) {
        fail(error, "%s", _("the sandbox ended unexpectedly"));
        return STATUS_FAILURE;
    }
    if (message->value == ENOENT && strchr(program, '/') == NULL)
        fail(error, _("%s: command not found"), program);
    else
        fail(error, _("cannot run %s: %s"), program, translate_errno(message->value));
    if (policy_is_for_shell(policy))
        return STATUS_FAILURE;
    return message->value == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static void on_init(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Supervisor *supervisor = context;
    automessage message;
    const bool received = message_receive(channel, &message);
    if (received && message.kind == FROM_INIT_LISTENER) {
        control_server_add_inside(supervisor->control, message_take_descriptor(&message));
        return;
    }
    if (received && message.kind == FROM_INIT_STARTED) {
        limiter_begin(supervisor->limiter, message.value);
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
    if (!received || message.kind != FROM_INIT_EXITED) {
        job_exited(supervisor->job,
                   explain_failure(supervisor->policy, received ? &message : NULL,
                                   supervisor->ending.error),
                   0);
    } else if (message.value < 0) {
        job_exited(supervisor->job, (STATUS_SIGNAL - message.value) & 0xff, -message.value);
    } else {
        supervisor->ending.exited = true;
        job_exited(supervisor->job, message.value & 0xff, 0);
    }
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

static void on_prompt(void *context)
{
    const Supervisor *supervisor = context;
    gate_reports_tell_lookups(supervisor->gate_reports);
    limiter_tell_full_folders(supervisor->limiter);
    changes_scan_for_prompt(supervisor->changes);
}

static bool on_input(void *context, const char *bytes, size_t length)
{
    const Supervisor *supervisor = context;
    /* Enter may start a command, which should find what the user has changed outside meanwhile. */
    if (memchr(bytes, '\r', length) != NULL)
        sandbox_refresh(supervisor->sandbox);
    return dragged_file_intercept(supervisor->dragged, bytes, length);
}

static void on_own_file_lost(void *context)
{
    const Supervisor *supervisor = context;
    control_server_restore(supervisor->control);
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
    if (supervisor->ending.loop == NULL)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    if (policy->scope.network == NETWORK_FILTER &&
        (supervisor->gate = gate_process_start(policy, supervisor->terminal != NULL, error)) ==
            NULL)
        return false;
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
        !handover_command(channel, &supervisor->pumps, policy, supervisor->terminal, error)) {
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
    Cards *cards = cards_new(loop, job, reporter);
    supervisor->signals =
        signals_new(ending, supervisor->terminal, job, cards, policy_is_for_shell(policy));
    supervisor->changes = changes_new(ending, policy, sandbox_guard(sandbox), job, reporter,
                                      on_own_file_lost, supervisor);
    supervisor->limiter = limiter_new(loop, &policy->scope, sandbox_meter(sandbox),
                                      policy_is_for_shell(policy), reporter);
    supervisor->offers = (OfferContext){
        ending,
        policy,
        reporter,
        cards,
        refusals_new(loop, policy->input.machine, sandbox_denials(sandbox), reporter),
        grants_new(ending, policy, sandbox, supervisor->gate, supervisor->changes),
        supervisor->changes};
    supervisor->gate_reports = gate_reports_new(&supervisor->offers, supervisor->gate);
    supervisor->later_matches = later_matches_new(&supervisor->offers);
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
                                   .folder = policy->scope.folder},
                   (InputEvents){on_loss, on_input, supervisor},
                   (OutputEvents){on_loss, on_drop, on_prompt, supervisor});
    limiter_prepare_command(supervisor->limiter, channel);
    message_send_text(channel, TO_INIT_OPEN_SOCKET, policy->backend.socket);
    message_send(channel, TO_INIT_START, job_has_keyboard(supervisor->job));
    supervisor->control = control_server_new(&supervisor->offers, supervisor->sandbox);
    reporter_log(supervisor->offers.reporter, "start", policy->scope.folder, NULL);
    event_base_dispatch(supervisor->ending.loop);
    event_free(supervisor->init);
    if (supervisor->ending.exited && supervisor->ending.grace == LEFTOVER_GRACE &&
        rerun_card_ask(&supervisor->offers, supervisor->terminal))
        event_base_dispatch(supervisor->ending.loop);
}

/* The terminal is given back first, and nothing waits for a survey until the sandbox is gone. */
static void end_sandbox(Supervisor *supervisor)
{
    control_server_close(supervisor->control);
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
    gate_reports_free(supervisor->gate_reports);
    dragged_file_free(supervisor->dragged);
    later_matches_free(supervisor->later_matches);
    changes_wait(supervisor->changes);
    grants_free(offers->grants);
    changes_free(supervisor->changes);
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
    Supervisor supervisor = {policy,
                             sandbox,
                             {open_loop(), error, restart, STATUS_FAILURE, .grace = LEFTOVER_GRACE},
                             terminal_open(),
                             .master = -1};
    pid_t to_interrupt = -1;
    const bool started = prepare(&supervisor);
    if (started) {
        create_parts(&supervisor);
        verbose_step(_("noted the watched files; the command starts"));
        verbose_switch(false);
        if (greet != NULL)
            greet(&policy->scope);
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
