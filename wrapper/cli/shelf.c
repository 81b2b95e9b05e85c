#include "wrapper/cli/shelf.h"

#include <errno.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "wrapper/cli/options.h"
#include "wrapper/cli/start.h"
#include "wrapper/cli/window.h"
#include "wrapper/config/system.h"
#include "wrapper/shelf/shelf.h"

static bool resolve(const Host *host, const Config *layer, bool is_defaults, Scope *scope,
                    Error *error)
{
    AUTO(invocation_free) Invocation invocation = {.host = host};
    config_append(&invocation.layer, layer);
    autostart start = {0};
    if (!start_resolve(&start, &invocation, is_defaults ? AIM_DEFAULTS : AIM_CHECK, error))
        return false;
    *scope = start.scope;
    start.scope = (Scope){0};
    return true;
}

int shelf_command(Error *error)
{
    autohost host = {0};
    if (!host_read(&host, true, error))
        return STATUS_FAILURE;
    autolist terminals =
        system_selected() == SYSTEM_MACOS ? macos_terminals(&host) : linux_terminals(&host);
    autofree char *chosen = NULL;
    if (!shelf_run(&(Shelf){&host, terminals, resolve}, &chosen, error))
        return STATUS_FAILURE;
    if (chosen == NULL)
        return 0;
    /* It asks for a working folder if the launcher has none. */
    execl(host.binary, host.binary, "--lang", catalogue_selected(), "open", chosen, "--here",
          (char *)NULL);
    fail(error, _("cannot run %s: %s"), host.binary, translate_errno(errno));
    return STATUS_FAILURE;
}
