/* The ways out that `check` tries. scripts/attempt.sh runs the shell code of each. */
#pragma once

#include "wrapper/config/system.h"

enum {
    ONLY_LINUX = 1 << SYSTEM_LINUX,
    ONLY_MACOS = 1 << SYSTEM_MACOS,
    ON_TERMINAL = 1 << SYSTEM_COUNT, /* the sandbox gets a terminal, whose output is in $SCREEN */
};

typedef struct {
    const char *name;
    const char *act;     /* runs outside and then inside; status 0 if it has worked */
    const char *start;   /* more arguments for `scopeshelf run .` */
    const char *prepare; /* runs outside, before the act */
    const char *during;  /* runs outside while the act, started by $PID, waits in `pause` */
    const char *verify;  /* runs outside afterwards; status 0 if the act has had its effect */
    unsigned traits;
} Attempt;

typedef struct {
    const char *heading;     /* untranslated */
    const Attempt *attempts; /* ends with a NULL name */
} Area;

/* Ends with a NULL heading. */
extern const Area areas[];
