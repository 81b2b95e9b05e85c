/*
 * The paths at which a plan can stop holding. The kernel removes a mount whose file is replaced
 * from outside, and a missing path has none. No I/O.
 */
#pragma once

#include "wrapper/mounts/plan.h"

typedef enum {
    GUARD_BLOCKED,      /* whatever is here must be masked */
    GUARD_READ_ONLY,    /* whatever is here must be read-only */
    GUARD_PRIVATE,      /* a folder must be here, and be covered by `step` */
    GUARD_PRIVATE_FILE, /* a file must be here, and be covered by `step` */
    GUARD_FORBIDDEN,    /* whatever is here must be moved aside */
    GUARD_COVER,        /* whatever is here must be covered by `step` */
    GUARD_FILE,         /* `step` must show the file that the machine has here now */
    GUARD_WATCHED,      /* the supervisor wants to know of writes here */
    GUARD_PRESENCE,     /* the supervisor wants to know when the machine loses this path */
} GuardKind;

typedef struct {
    GuardKind kind;
    char *path;
    const char *top; /* the highest folder above it whose entries the sandbox can change, or NULL */
    size_t step;     /* an index into the plan */
    size_t mount_length;  /* of the path of the mount that it lies in, if it has no `top` */
    const char *reads_as; /* for GUARD_BLOCKED, as from rule_reads_as() */
    bool missing;
    bool is_copy; /* for GUARD_COVER: the real file is no secret, and only may not be written */
    bool has_transcripts;
    bool is_sent; /* the supervisor has the private folder that is here now */
} GuardedPath;

typedef struct {
    GuardedPath *items;
    size_t count;
    Index index; /* by path, and only in the supervisor */
} GuardedPaths;

/* Whether the sandbox must be kept from the file at such a path. */
bool guard_restricts(GuardKind kind);

/* The result borrows texts from `scope`. */
GuardedPaths guarded_paths_make(const Scope *scope, const Plan *plan);
void guarded_paths_free(GuardedPaths *paths);
