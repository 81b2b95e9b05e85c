/* `shell` and `run`. */
#include "wrapper/policy/start.h"
#include "banner/question.h"
#include "banner/verbose.h"
#include "base/path.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/cli/start_screen.h"
#include "wrapper/policy/explain.h"
#include "wrapper/policy/layers.h"
#include "wrapper/policy/places.h"
#include "wrapper/policy/questions.h"
#include "wrapper/supervisor/supervisor.h"

enum {
    MAX_CHANGE_ROWS = 40,
    ASSUMED_WIDTH = 80,
    HAS_QUESTIONS = -1 /* in place of an exit status */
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

static void mention_other_worktree(const Policy *policy)
{
    autofree char *here = place_in_current_worktree(policy);
    if (here == NULL)
        return;
    autofree char *workspace = path_abbreviate(policy->scope.workspace, policy->scope.home);
    autofree char *shown = path_abbreviate(here, policy->scope.home);
    autofree char *word = text_shell_word(shown);
    say(_("%s works in %s, not in this worktree. To work here, add --cd %s"),
        policy->scope.launcher, workspace, word);
}

static bool can_show_screen(const Invocation *invocation)
{
    const char *type = list_value(&invocation->machine->environment, "TERM");
    return invocation->program.count == 0 && question_possible() && !text_equal(type, "dumb");
}

static bool has_places(const Policy *policy)
{
    AUTO(places_free) Places places = places_find(policy);
    return places.count > 0;
}

/*
 * The back end is opened between the policy's two steps, and gets ready during the second. With
 * `may_ask`, this stops as soon as it finds a question, so a start that has none loses no time.
 */
static int start_once(Policy *policy, const PolicyInput *input, const Invocation *invocation,
                      bool may_ask, Config *restart, Error *error)
{
    const bool quiet = invocation->quiet != NULL;
    if (!policy_read(policy, input, error))
        return STATUS_FAILURE;
    if (may_ask && (invocation->ask_again != NULL ||
                    (layers_allow_questions(&policy->layers) && has_places(policy))))
        return HAS_QUESTIONS;
    Sandbox *sandbox = sandbox_open(&policy->scope, input->machine->binary, error);
    if (sandbox != NULL)
        verbose_step(_("opened the back end"));
    const bool resolved = sandbox != NULL && policy_resolve(policy, error);
    const bool has_questions = resolved && may_ask && questions_exist(policy);
    if (!resolved || has_questions || !policy_commit_start(policy, error)) {
        sandbox_free(sandbox);
        return has_questions ? HAS_QUESTIONS : STATUS_FAILURE;
    }
    if (!quiet)
        mention_other_worktree(policy);
    verbose_step(_("recorded what the sandbox can write"));
    const bool shows_banner = (policy_is_for_shell(policy) && !quiet) || verbose_is_on();
    void (*greet)(const Scope *) = shows_banner ? report_banner : quiet ? NULL : report_warnings;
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
    bool may_ask = can_show_screen(invocation);
    if (invocation->ask_again != NULL && !may_ask)
        return command_fail(error, "%s", _("--ask-again needs a terminal"));
    Prompts prompts = {.accept_project = confirm_project};
    PolicyInput input = invocation_input(invocation, POLICY_START);
    input.prompts = question_possible() ? &prompts : NULL;
    input.has_terminal = isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) || isatty(STDERR_FILENO);
    AUTO(chosen_free) Chosen chosen = {0};
    autoconfig flags = {0};
    config_append(&flags, &invocation->layer);
    for (;; may_ask = false) {
        autopolicy policy = {0};
        autoconfig restart = {0};
        input.flags = flags;
        prompts.work_in = invocation->program.count == 0 && !may_ask ? confirm_workspace : NULL;
        const int status = start_once(&policy, &input, invocation, may_ask, &restart, error);
        if (status == HAS_QUESTIONS) {
            start_screen_ask(&policy, invocation->ask_again != NULL, &chosen);
            config_append(&flags, &chosen.flags);
            input.launcher = chosen.launcher ? chosen.launcher : input.launcher;
            continue;
        }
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
