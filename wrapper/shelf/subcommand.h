/* Runs one of scopeshelf's own commands, and keeps its output off the screen. */
#pragma once

#include "wrapper/machine/machine.h"

/* Returns all that it printed, which the caller frees. `variables` may be NULL. */
char *subcommand_run(const Machine *machine, const char *const *words, const List *variables,
                     int *wait_status);
#define SUBCOMMAND(machine, ...)                                                                   \
    subcommand_run(machine, (const char *const[]){__VA_ARGS__, NULL}, NULL, &(int){0})
