/* Which processes to end when a sandbox is over a cap. No I/O here. */
#pragma once

#include "wrapper/limits/members.h"

typedef struct {
    Resource resource;
    uint64_t cap;
    pid_t command;
    bool command_is_shell; /* an interactive one */
    /* The sandbox when a hog was last ended, if that was moments ago. Otherwise it is empty. */
    const Members *earlier;
} Breach;

typedef struct {
    const Member *example; /* the one to name; NULL if ending a process would not help */
    bool shell_loops;      /* the shell itself keeps starting them, and is to be interrupted */
} Hog;

/* Sets `chosen` for the hog and its descendants. */
Hog hog_choose(Members *members, const Breach *breach);

/*
 * Sets `chosen` for those that had it `before`, for what they have started since, and for the
 * loop's new children if `looping_shell` is not NULL.
 */
void hog_follow(Members *members, const Members *before, const Member *looping_shell);
