/* The supervisor's side of the guard, which mounts/linux_guard.h describes. */
#pragma once

#include "base/error.h"
#include "wrapper/mounts/plan.h"

typedef struct {
    pid_t pid;
    int orders; /* see ipc/guard_channel.h for both */
    int reports;
    /* Takes the descriptor of /dev/fuse. The caller sets these two. */
    void (*serve_home)(void *context, const Scope *scope, const char *root, int device);
    void *context;
} GuardProcess;

/* Sets errno. Also after a failure, guard_process_wait() must follow. */
bool guard_process_start(GuardProcess *guard);
/* Returns once the plan's mounts are attached: all of them, or those at and below `changed`. */
bool guard_process_mount(const GuardProcess *guard, const Scope *scope, const Plan *plan,
                         const char *changed, Error *error);
void guard_process_wait(GuardProcess *guard);
