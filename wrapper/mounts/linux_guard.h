/*
 * The guard attaches the sandbox's mounts, and then stays to put back those that come undone. It is
 * a process of its own, so that it acts at once even while the supervisor is stopped.
 */
#pragma once

#include "wrapper/mounts/linux_mounts.h"

typedef struct {
    pid_t pid;
    int channel; /* it sends APPEARED, MOVED_ASIDE, WRITTEN and GIT_REFUSED; see init/protocol.h */
} Guard;

/* For all the plan's mounts, or in a running sandbox for those at and below `changed`. */
bool guard_open(Guard *guard, const Scope *scope, const Plan *plan, const char *changed,
                Error *error);

/* Returns once they stand. On failure, the guard is gone. */
bool guard_start(Guard *guard, const Plan *plan, int mount_namespace, Error *error);
/* Has it take a last look and exit. Its messages can still be read, up to the channel's end. */
void guard_dismiss(const Guard *guard);
void guard_wait(Guard *guard);
