#pragma once

#include "wrapper/cli/invocation.h"

/* Removes every starter that a launcher has. */
bool starters_remove(const Machine *machine, const char *launcher, Error *error);
