/* The full-screen list and editor of launchers. For all else it runs scopeshelf's own commands. */
#pragma once

#include "wrapper/machine/machine.h"

/* `terminals` are the installed ones. `*chosen` gets the launcher to start here, if any. */
bool shelf_run(const Machine *machine, const List *terminals, char **chosen, Error *error);
