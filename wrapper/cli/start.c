/* `shell` and `run`. */
#include "wrapper/policy/start.h"
#include "banner/question.h"
#include "banner/verbose.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/policy/explain.h"
#include "wrapper/supervisor/supervisor.h"

enum {
    MAX_CHANGE_ROWS = 40,
    ASSUMED_WIDTH = 80
};

static bool confirm_project(const Machine *machine, const Project *project)
{
    autolist lines = project_describe_change(project);
    size_t rows = 0;
    EACH(line, &lines) {
        autofree char *shown = text_escape(*line);
        rows += 1 + strlen(shown) / ASSUMED_WIDTH;
    }
    /* A longer change would scroll its own beginning off the screen. */
    if (rows > MAX_CHANGE_ROWS)
        return false;
    report_project_change(machine, project);
    return question_confirm(_("Accept this?"));
}

static bool confirm_workspace(const char *folder)
{
    autofree char *question = xasprintf(_("Work in %s, and make it writable?"), folder);
    return question_confirm(question);
}

/* The back end is opened between the policy's two steps, and gets ready during the second. */
static int start_once(Policy *policy, const PolicyInput *input, bool quiet, Config *restart,
                      Error *error)
{
    Sandbox *sandbox = policy_read(policy, input, error)
                           ? sandbox_open(&policy->scope, input->machine->binary, error)
                           : NULL;
    if (sandbox != NULL)
        verbose_step(_("opened the back end"));
    if (sandbox == NULL || !policy_resolve(policy, error) || !policy_commit_start(policy, error)) {
        sandbox_free(sandbox);
        return STATUS_FAILURE;
    }
    verbose_step(_("recorded what the sandbox can write"));
    const bool shows_banner = (policy_is_for_shell(policy) && !quiet) || verbose_is_on();
    void (*greet)(const Scope *) = shows_banner ? report_banner : quiet ? NULL : report_hard_links;
    const int status = supervisor_run(policy, sandbox, greet, restart, error);
    if (error->lines.count > 0 && (status == STATUS_NOT_FOUND || status == STATUS_CANNOT_RUN))
        explain_missing_program(policy, error);
    return status;
}

/* Starts the sandbox again, with more grants, each time that the user asks for that on a card. */
int command_shell(const Invocation *invocation, Error *error)
{
    if (sandbox_is_confined()) {
        fail(error, "%s",
             _("cannot start a sandbox inside another sandbox: macOS does not nest them"));
        return command_fail(
            error, "%s",
            _("Start it from a plain terminal window, or switch the other sandbox off."));
    }
    const Prompts prompts = {confirm_project,
                             invocation->program.count == 0 ? confirm_workspace : NULL};
    PolicyInput input = invocation_input(invocation, POLICY_START);
    input.prompts = question_possible() ? &prompts : NULL;
    autoconfig flags = {0};
    config_append(&flags, &invocation->layer);
    for (;;) {
        autopolicy policy = {0};
        autoconfig restart = {0};
        input.flags = flags;
        const int status = start_once(&policy, &input, invocation->quiet != NULL, &restart, error);
        if (restart.count == 0 || error->lines.count > 0)
            return status;
        config_append(&flags, &restart);
        /* The user may have been asked for the workspace, and is not asked twice. */
        const Entry *workspace = config_last(&policy.layers.command_line, KEY_WORKING_DIRECTORY);
        if (workspace != NULL)
            config_add(&flags, KEY_WORKING_DIRECTORY, workspace->value, workspace->origin);
    }
}

int command_run(const Invocation *invocation, Error *error)
{
    if (invocation->program.count > 0)
        return command_shell(invocation, error);
    fail(error, "%s", _("run needs a command"));
    return command_fail(error, "%s", _("Put -- before the command: scopeshelf run . -- make test"));
}
