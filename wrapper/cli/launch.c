#include "wrapper/cli/launch.h"

#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/cure.h"
#include "wrapper/cli/options.h"
#include "wrapper/cli/report.h"
#include "wrapper/supervisor/supervisor.h"

static bool foresee(void *start, const Entry *grant, Scope *fresh, Error *error)
{
    return start_foresee(start, grant, fresh, error);
}

static char *flag_for(void *context, const char *path)
{
    const Start *start = context;
    autofree char *shown = path_abbreviate(path, start->scope.home);
    return cure_flag(start->invocation->host, shown);
}

static int run_once(Start *start, Config *again, Error *error)
{
    const Invocation *invocation = start->invocation;
    if (!storage_create(&start->scope, error) ||
        (start->project.doubt == DOUBT_NONE &&
         !project_accept(invocation->host, &start->project, error)) ||
        !ledger_record(invocation->host, &start->ledger, &start->scope, error))
        return STATUS_FAILURE;

    const bool is_shell = invocation->program.count == 0;
    const char *terminal_type = list_value(&start->environment, "TERM");
    const bool has_title = is_shell && terminal_type != NULL &&
                           !text_equal(terminal_type, "dumb") &&
                           !text_equal(terminal_type, "linux");
    autofree char *title = xasprintf(SUPERVISOR_MARK "%s", start->scope.label);
    const Launch launch = {
        .host = invocation->host,
        .scope = &start->scope,
        .session = &start->session,
        .arguments = &start->arguments,
        .environment = &start->environment,
        .entrance = &start->entrance,
        .log = start->storage.log,
        .is_shell = is_shell,
        .title = has_title ? title : NULL,
        .greet = is_shell && invocation->quiet == NULL ? report_banner : NULL,
        .advisor = {foresee, flag_for, start},
        .again = again,
    };
    Sandbox *sandbox = start->sandbox;
    start->sandbox = NULL;
    return supervisor_run(&launch, sandbox, error);
}

int launch_run(Start *start, const Invocation *invocation, Error *error)
{
    autoconfig added = {0};
    for (;;) {
        autoconfig again = {0};
        const int status = start_resolve_with(start, invocation, &added, error)
                               ? run_once(start, &again, error)
                               : STATUS_FAILURE;

        if (again.count == 0 || error->lines.count > 0)
            return status;
        config_append(&added, &again);
        /* The user may have been asked for it. */
        const Entry *workspace = config_last(&start->layers.command_line, KEY_WORKING_DIRECTORY);
        if (workspace != NULL)
            config_add(&added, KEY_WORKING_DIRECTORY, workspace->value, workspace->origin);
        start_free(start);
    }
}
