#include "wrapper/cli/shelf.h"

#include "banner/catalogue.h"
#include "wrapper/config/system.h"
#include "wrapper/desktop/window.h"
#include "wrapper/shelf/shelf.h"

int shelf_command(Error *error)
{
    automachine machine = {0};
    if (!machine_read(&machine, true, error))
        return STATUS_FAILURE;
    autolist terminals =
        system_selected() == SYSTEM_MACOS ? macos_terminals(&machine) : linux_terminals(&machine);
    autofree char *chosen = NULL;
    if (!shelf_run(&machine, &terminals, &chosen, error))
        return STATUS_FAILURE;
    if (chosen == NULL)
        return 0;
    /* Unlike `shell`, `open --here` asks for a working folder if the launcher has none. */
    execl(machine.binary, machine.binary, "--lang", catalogue_selected(), "open", chosen, "--here",
          (char *)NULL);
    fail(error, _("cannot run %s: %s"), machine.binary, translate_errno(errno));
    return STATUS_FAILURE;
}
