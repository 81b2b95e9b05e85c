/* Runs one of scopeshelf's own commands, off the screen. */
#pragma once

#include "wrapper/host/host.h"

/* Gives all that it printed, which the caller frees. `variables` may be NULL. */
char *shelf_errand(const Host *host, const List *words, const List *variables);

#define ERRAND(host, ...) shelf_errand_of(host, (const char *const[]){__VA_ARGS__, NULL})
char *shelf_errand_of(const Host *host, const char *const *words);
