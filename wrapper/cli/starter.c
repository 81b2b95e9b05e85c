#include "wrapper/desktop/starter.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/desktop/menu_bar.h"

int command_starter(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    const bool is_for_launcher = invocation->dock || invocation->iterm || invocation->desktop;
    if (invocation->menu_bar && (is_for_launcher || invocation->names.count > 0))
        return command_fail(error, "%s", _("--menu-bar shows all launchers, so it stands alone"));
    if (invocation->menu_bar)
        return (invocation->remove ? menu_bar_remove : menu_bar_install)(machine, error)
                   ? 0
                   : STATUS_FAILURE;
    if (!is_for_launcher || invocation->names.count == 0)
        return command_fail(
            error, "%s", _("say which launcher and which starter: --dock, --iterm or --desktop"));
    const char *name = invocation->names.items[0];
    autofree char *launcher = launcher_find(machine->config_folder, name, error);
    /* A starter may have outlived its launcher. */
    if (launcher == NULL && invocation->remove != NULL) {
        error_free(error);
        launcher = launcher_short_name(name);
    }
    const char *const chosen[STARTER_COUNT] = {[STARTER_DOCK] = invocation->dock,
                                               [STARTER_ITERM] = invocation->iterm,
                                               [STARTER_DESKTOP] = invocation->desktop};
    for (StarterKind kind = 0; launcher != NULL && kind < STARTER_COUNT; kind++)
        if (chosen[kind] != NULL &&
            !(invocation->remove ? starter_remove(machine, kind, launcher, true, error)
                                 : starter_write(machine, kind, launcher, error)))
            return STATUS_FAILURE;
    return launcher ? 0 : STATUS_FAILURE;
}
