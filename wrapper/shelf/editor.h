/* Makes or changes a launcher, or the defaults for all of them, step by step. */
#pragma once

#include "wrapper/machine/machine.h"

/* `short_name` is NULL for a new launcher. Returns the short name if it was saved, or NULL. */
char *editor_run(const Machine *machine, const List *terminals, const char *short_name);
void editor_run_defaults(const Machine *machine);
