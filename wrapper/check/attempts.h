/* The ways out that `check` tries. Each part is a script for scripts/attempt.sh. */
#pragma once

#include "wrapper/config/system.h"

enum {
    ONLY_LINUX = 1 << SYSTEM_LINUX,
    ONLY_MACOS = 1 << SYSTEM_MACOS,
    ON_TERMINAL = 1 << SYSTEM_COUNT, /* the sandbox gets a terminal, whose output is in $SCREEN */
};

typedef struct {
    const char *name;
    const char *act;     /* outside and then inside; status 0 if it has worked */
    const char *start;   /* for `run`, behind the project */
    const char *prepare; /* outside, before */
    const char *during;  /* outside, while the act waits in `pause`; $PID started it */
    const char *verify;  /* outside, after; status 0 if the act has had its effect */
    unsigned traits;
} Attempt;

typedef struct {
    const char *heading;     /* untranslated */
    const Attempt *attempts; /* ends with a NULL name */
} Area;

/* Ends with a NULL heading. */
extern const Area areas[];
