/* Runs one of scopeshelf's own commands, off the screen. */
#pragma once

#include "wrapper/machine/machine.h"

/* Gives all that it printed, which the caller frees. `variables` may be NULL. */
char *subcommand_run(const Machine *machine, const List *words, const List *variables);

#define ERRAND(machine, ...) subcommand_run_words(machine, (const char *const[]){__VA_ARGS__, NULL})
char *subcommand_run_words(const Machine *machine, const char *const *words);
