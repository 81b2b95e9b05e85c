#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/desktop/starter.h"
#include "wrapper/store/storage.h"
#include "wrapper/undo/prune.h"

/* Whether the launcher was removed earlier, and its history was kept. */
static bool is_only_history(const Machine *machine, const char *name, const char *short_name)
{
    autolist launchers = launcher_names(machine->config_folder);
    return *short_name != '\0' && !list_has(&launchers, name) &&
           !list_has(&launchers, short_name) && storage_exists(machine, short_name);
}

static bool remove_history(const Machine *machine, const char *launcher, Error *error)
{
    return prune_launcher(machine, launcher, error) && storage_remove(machine, launcher, error);
}

int command_remove(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    autofree char *former = launcher_short_name(invocation->names.items[0]);
    if (invocation->history != NULL &&
        is_only_history(machine, invocation->names.items[0], former)) {
        if (!remove_history(machine, former, error))
            return STATUS_FAILURE;
        say(_("removed the history and caches of %s"), former);
        return 0;
    }
    autofree char *short_name =
        launcher_find(machine->config_folder, invocation->names.items[0], error);
    if (short_name == NULL)
        return STATUS_FAILURE;
    for (StarterKind kind = 0; kind < STARTER_COUNT; kind++)
        if (!starter_remove(machine, kind, short_name, false, error))
            return STATUS_FAILURE;
    if (invocation->history != NULL && !remove_history(machine, short_name, error))
        return STATUS_FAILURE;
    autofree char *path = launcher_path(machine->config_folder, short_name);
    if (unlink(path) != 0)
        return command_fail(error, _("cannot remove %s: %s"), path, translate_errno(errno));
    if (invocation->history != NULL)
        say(_("removed %s, with its history and caches"), short_name);
    else
        say(_("removed %s; its history and caches are kept"), short_name);
    return 0;
}
