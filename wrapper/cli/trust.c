#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/path.h"
#include "wrapper/cli/layers.h"

int command_trust(const Invocation *invocation, Error *error)
{
    const Host *host = invocation->host;
    AUTO(ledger_free) Ledger ledger = {0};
    autoproject project = {0};
    if (!ledger_read(host, &ledger, error) || !project_find(host, &ledger, &project, error))
        return STATUS_FAILURE;
    if (project.path == NULL) {
        fail(error, _("there is no %s in this folder or above it"), PROJECT_FILE);
        return STATUS_FAILURE;
    }
    if (project.doubt != DOUBT_NONE)
        layers_show_change(host, &project);
    if (!project_accept(host, &project, error))
        return STATUS_FAILURE;
    autofree char *path = path_abbreviate(project.path, host->real_home);
    say(_("accepted %s as it now stands"), path);
    return 0;
}
