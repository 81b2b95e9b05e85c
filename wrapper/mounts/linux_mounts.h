/* Carries out a plan. Only the guard may call these, as they move it between namespaces. */
#pragma once

#include "wrapper/mounts/linux_namespaces.h"
#include "wrapper/mounts/plan.h"

typedef struct {
    int error;        /* 0 on success */
    const char *path; /* borrowed: the mount that failed, or NULL */
} MountResult;

/* Attaches the whole plan, after bubblewrap and before any command. Ends in the sandbox's view. */
MountResult mounts_attach(const Plan *plan, Namespaces *namespaces);
/* Makes one tree of `top` and all below it. Ends in a scratch copy of the machine's view. */
MountResult mounts_assemble(const Plan *plan, const Mount *top, const Namespaces *namespaces,
                            int *whole);
/* Whether the sandbox could move a writable grant, by renaming a folder above this mount. */
bool mounts_need_pins(const Plan *plan, const Mount *mount);
/* Calls point_keep_attached() for the mounts at and below `top` that need it. */
bool mounts_keep_attached(const Plan *plan, const char *top, const Namespaces *namespaces);
/* Where it has put the copies of those that lie on the hidden home. */
List mounts_kept_on_fuse(const Plan *plan, const char *top, const Namespaces *namespaces);
/* False if a writable grant has fallen off the hidden home, and so out of the guard's reach. */
bool mounts_are_in_view(const Plan *plan, const Namespaces *namespaces);
/* Lets the overlays see what has changed in the real folders. */
void mounts_refresh(const Plan *plan, const Namespaces *namespaces);
/*
 * What the machine mounts after bubblewrap's start arrives in the sandbox with its own rights.
 * Where the plan is read-only, this makes it read-only too. It runs in the sandbox's view.
 */
void mounts_seal_new(const Plan *plan, Namespaces *namespaces);
/* Does that for the next few mounts, so that repairs need not wait. False after the last. */
bool mounts_seal_next(const Plan *plan, Namespaces *namespaces);
