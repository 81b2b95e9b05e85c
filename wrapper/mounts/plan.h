/*
 * A Scope as a list of mounts. No I/O.
 *
 * bubblewrap makes the namespaces, a read-only root and /proc. It takes half a millisecond for
 * each further mount, and mounts by name, so sandbox/linux_mounts.c attaches the rest.
 */
#pragma once

#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"

#define PLAN_SESSION_FOLDER "/run/scopeshelf"

typedef enum {
    MOUNT_ROOT, /* bubblewrap makes these two */
    MOUNT_PROC,
    MOUNT_READ_ONLY,
    MOUNT_WRITABLE,
    MOUNT_DEVICE,
    MOUNT_COVER,    /* a file of the session folder, in place of one of the machine's */
    MOUNT_MASK,     /* /dev/null without device access: a file that cannot be opened */
    MOUNT_SEALED,   /* an empty folder that cannot be listed and ends up read-only */
    MOUNT_PRIVATE,  /* an empty folder that stays writable */
    MOUNT_PTYS,     /* the sandbox's own terminals */
    MOUNT_UNLISTED, /* from here on no mounts, but things made in an empty folder */
    MOUNT_LINK,
    MOUNT_FILE,
} MountKind;

typedef struct {
    MountKind kind;
    char *path;
    const char *source; /* borrowed: what to mount, a link's target, or a file's text */
    FileId file_id;     /* what the machine had at `path`; inode 0 if anything will do */
    size_t parent;      /* the index of the mount that it lies in */
    bool optional;      /* it is left out if its path is missing */
} Mount;

/* A mount comes before what is in it. */
typedef struct {
    Mount *items;
    size_t count;
} Plan;

#define autoplan AUTO(plan_free) Plan

/* The folders that every such sandbox has. */
BackendInfo plan_backend_info(uid_t user);

/* The plan borrows from both. */
Plan plan_make(const Scope *scope, const Session *session);
/* Likewise, with a mount at the path of one of its rules even where a start would need none. */
Plan plan_make_with(const Scope *scope, const Session *session, const char *changed);
void plan_free(Plan *plan);

/* What the plan shows around `path`. */
MountKind plan_kind_around(const Plan *plan, const char *path);
/* Whether a mount shows the machine's own files, among which nothing may ever be created. */
bool mount_shows_machine(MountKind kind);

/* The options that bubblewrap is started with. They make the first two kinds of every plan. */
List plan_bwrap_options(Network network);
/* The remaining steps, written like bubblewrap's options. */
List plan_attached_options(const Plan *plan);
