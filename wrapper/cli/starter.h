#pragma once

#include "wrapper/cli/cli.h"

/* Removes every starter that a launcher has. */
bool starters_remove(const Host *host, const char *launcher, Error *error);
