/*
 * The places where a plan can come undone. The kernel drops a mount whose file is replaced from
 * outside, and a missing path has none. No I/O.
 */
#pragma once

#include "wrapper/mounts/plan.h"

typedef enum {
    GUARD_BLOCKED,   /* whatever is here must be masked */
    GUARD_READ_ONLY, /* or be read-only */
    GUARD_FORBIDDEN, /* or be moved aside */
    GUARD_COVER,     /* or be covered by `mount` */
    GUARD_FILE,      /* `mount` must show the file that the machine has here now */
    GUARD_WATCHED,   /* the supervisor wants to know of writes here */
    GUARD_GIT_LOCK,  /* git deletes this if it cannot rename it over a protected configuration */
} GuardKind;

typedef struct {
    GuardKind kind;
    char *path;
    const char *top; /* the highest folder above it whose entries can change */
    const Mount *mount;
    bool missing;
} GuardedPath;

typedef struct {
    GuardedPath *items;
    size_t count;
} GuardedPaths;

/* They borrow from both. */
GuardedPaths guarded_paths_make(const Scope *scope, const Plan *plan);
void guarded_paths_free(GuardedPaths *paths);
