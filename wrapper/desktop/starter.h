/* The files through which the Dock, iTerm2 or a Linux desktop opens a launcher. */
#pragma once

#include "wrapper/machine/machine.h"

typedef enum {
    STARTER_DOCK,
    STARTER_ITERM,
    STARTER_DESKTOP,
    STARTER_COUNT
} StarterKind;

/* Both say what they have done. A missing starter is mentioned only if it was `expected`. */
bool starter_write(const Machine *machine, StarterKind kind, const char *launcher, Error *error);
bool starter_remove(const Machine *machine, StarterKind kind, const char *launcher, bool expected,
                    Error *error);
