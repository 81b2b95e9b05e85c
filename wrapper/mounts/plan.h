/*
 * A Scope as a list of mounts. No I/O.
 *
 * bubblewrap makes the namespaces, a read-only root and /proc. It takes half a millisecond for
 * each further mount, and mounts by name, so the guard attaches the rest.
 */
#pragma once

#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"

#define PLAN_SESSION_FOLDER "/run/scopeshelf"
#define PLAN_SOCKET_FOLDER PLAN_SESSION_FOLDER "/sockets" /* for those that are allowed later */

typedef enum {
    MOUNT_ROOT, /* bubblewrap makes these two */
    MOUNT_PROC,
    MOUNT_READ_ONLY,
    MOUNT_WRITABLE,
    MOUNT_DEVICE,
    MOUNT_KEPT,     /* a folder of the sandbox's own, from the store */
    MOUNT_TEXT,     /* these three take a file's place: a read-only one with a given text, */
    MOUNT_REDIRECT, /* a symbolic link, */
    MOUNT_MASK,     /* and a file that cannot be opened */
    MOUNT_SEALED,   /* an empty folder that ends up read-only */
    MOUNT_PRIVATE,  /* an empty folder that stays writable */
    MOUNT_PTYS,     /* the sandbox's own terminals */
    MOUNT_UNLISTED, /* the last three are no mounts: a folder, link or file in a tmpfs */
    MOUNT_LINK,
    MOUNT_FILE,
} MountKind;

typedef struct {
    MountKind kind;
    char *path;
    const char *source; /* borrowed: what to mount, a link's target, or a file's text */
    FileId file_id;     /* what the machine had at `path`, if that was checked */
    bool must_match;    /* any other file there is an error */
    size_t parent;      /* the index of the mount that it lies in */
    bool optional;      /* it is left out if its path is missing */
    bool redundant;     /* it is for a live change, and a start would need no mount here */
    bool listable;      /* for a MOUNT_SEALED */
    bool hides_home;    /* a MOUNT_SEALED that is served over FUSE, if the machine has that */
    bool is_overlay;    /* a MOUNT_READ_ONLY whose `source` keeps the sandbox's writes to it */
    bool has_writable;  /* a MOUNT_WRITABLE is at or below it */
    bool has_covers;    /* a mount below it lies in a MOUNT_WRITABLE */
    unsigned layer;     /* of those writes; see store/private_data.h */
    uint64_t bytes;     /* the size of a MOUNT_PRIVATE; see tmpfs.h */
} Mount;

/* A mount comes before what is in it. */
typedef struct {
    Mount *items;
    size_t count;
    Index index; /* by path */
} Plan;

#define autoplan AUTO(plan_free) Plan

/* The folders that every sandbox on Linux has. */
BackendInfo plan_backend_info(uid_t user);

/* The cover of a blocked file or folder. `reads_as` is as from rule_reads_as(). */
Mount mount_for_block(bool is_folder, const char *reads_as);

/* The plan borrows texts from `scope` and `session`. */
Plan plan_make(const Scope *scope, const Session *session);
/* Likewise, but there is always a mount at `changed`, which is the path of a rule. */
Plan plan_make_for_change(const Scope *scope, const Session *session, const char *changed);
void plan_free(Plan *plan);

/* The innermost mount that `path` is or lies in. */
const Mount *plan_mount_at(const Plan *plan, const char *path);
/* What the plan shows at `path`, and in its folder. The root counts as MOUNT_READ_ONLY. */
MountKind plan_kind_at(const Plan *plan, const char *path);
MountKind plan_kind_around(const Plan *plan, const char *path);
/* Whether any of the machine's files at or below `top` can be written. */
bool plan_has_writable(const Plan *plan, const char *top);
/* Whether a mount shows the machine's own files, among which nothing may ever be created. */
bool mount_shows_machine(MountKind kind);
/* Whether the machine's files can be written through it. */
bool mount_is_writable(MountKind kind);
/* Whether it is a file or link that the guard makes itself. */
bool mount_is_made_file(MountKind kind);
bool mount_is_bubblewraps(MountKind kind);
/* False for the steps that only create something. */
bool mount_is_attached(MountKind kind);

/* The options that bubblewrap is started with. They make MOUNT_ROOT and MOUNT_PROC. */
List plan_bwrap_options(Network network);
/* The remaining steps, written like bubblewrap's options. */
List plan_attached_options(const Plan *plan);
