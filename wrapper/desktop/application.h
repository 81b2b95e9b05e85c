/* The application bundle of a Dock starter. */
#pragma once

#include "integrations/starter.h"
#include "wrapper/machine/machine.h"

/* `path` must not exist. Sets errno. */
bool application_save(const Machine *machine, const char *path, const Starter *starter);
