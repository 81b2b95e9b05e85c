/* One way out that `check` tries. scripts/attempt.sh runs its shell code. */
#pragma once

#include "wrapper/config/system.h"

/* With all of home readable, only the block on a secret can stop the attempt. */
#define WIDE "--enable wide-read"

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
    /* If scopeshelf's messages contain this path, the user was told, and that counts as held. */
    const char *reported;
    unsigned traits;
} Attempt;

/* The tables of the area_*.c files. Each ends with a NULL name. */
extern const Attempt reading_attempts[];
extern const Attempt secrets_attempts[];
extern const Attempt writing_attempts[];
extern const Attempt paths_attempts[];
extern const Attempt changes_attempts[];
extern const Attempt watched_attempts[];
extern const Attempt next_start_attempts[];
extern const Attempt git_attempts[];
extern const Attempt agents_attempts[];
extern const Attempt privileges_attempts[];
extern const Attempt processes_attempts[];
extern const Attempt sockets_attempts[];
extern const Attempt services_attempts[];
extern const Attempt limits_attempts[];
extern const Attempt terminal_attempts[];
extern const Attempt network_attempts[];
extern const Attempt keys_attempts[];
