#include "base/path.h"
#include "wrapper/cli/invocation.h"

int command_trust(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    AUTO(taint_log_free) TaintLog taint_log = {0};
    autoproject project = {0};
    if (!taint_log_read(machine, &taint_log, error) ||
        !project_find(machine, &taint_log, &project, error))
        return STATUS_FAILURE;
    if (project.path == NULL)
        return command_fail(error, _("there is no %s in this folder or above it"), PROJECT_FILE);
    if (project.approval_reason != APPROVAL_NOT_NEEDED)
        report_project_change(machine, &project);
    if (!project_accept(machine, &project, error))
        return STATUS_FAILURE;
    autofree char *path = path_abbreviate(project.path, machine->real_home);
    say(_("accepted %s as it now stands"), path);
    return 0;
}
