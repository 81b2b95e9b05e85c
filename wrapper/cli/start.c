/* `shell` and `run`. */
#include "wrapper/policy/start.h"
#include "banner/catalogue.h"
#include "banner/question.h"
#include "banner/verbose.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/cli/prompts.h"
#include "wrapper/cli/report.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/supervisor/supervisor.h"

/* "Not found" is no help to someone who can run the program outside. */
static void name_missing_grant(const Policy *policy, Error *error)
{
    const Scope *scope = &policy->scope;
    autofree char *program = find_program(policy->arguments.items[0],
                                          list_value(&policy->environment, "PATH"), scope->folder);
    if (program == NULL)
        return;
    autoresolved resolved = resolve_path(program);
    autofree char *path = path_abbreviate(resolved.real, scope->home);
    autofree char *word = text_shell_word(path);
    const Zone zone = scope_decide(scope, resolved.real).zone;
    if (zone == ZONE_BLOCKED)
        advise(error, _("It is %s, which is blocked."), path);
    else if (!zone_is_readable(zone))
        advise(error, _("It is %s, which is not granted. To grant it, add %s:ro"), path, word);
    else
        advise(error, _("It is %s. Its interpreter, or a link on the way, may not be granted."),
               path);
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
    const bool greets = (policy_is_for_shell(policy) && !quiet) || verbose_is_on();
    const int status =
        supervisor_run(policy, sandbox, greets ? report_banner : NULL, restart, error);
    if (error->lines.count > 0 && (status == STATUS_NOT_FOUND || status == STATUS_CANNOT_RUN))
        name_missing_grant(policy, error);
    return status;
}

/* Starts again for as long as the user asks for that on a card, each time with more grants. */
int command_shell(const Invocation *invocation, Error *error)
{
    if (sandbox_is_confined()) {
        fail(error, "%s",
             _("cannot start a sandbox inside another sandbox: macOS does not nest them"));
        advise(error, "%s",
               _("Start it from a plain terminal window, or switch the other sandbox off."));
        return STATUS_FAILURE;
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
    advise(error, "%s", _("Put -- before the command: scopeshelf run . -- make test"));
    return STATUS_FAILURE;
}
