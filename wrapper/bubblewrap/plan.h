/* A Scope as a list of mounts, and those as bubblewrap's arguments. No I/O. */
#pragma once

#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"

#define PLAN_SESSION_FOLDER "/run/scopeshelf"
enum { PLAN_FIRST_FILE = 5 };

typedef enum {
    MOUNT_READ_ONLY,
    MOUNT_WRITABLE,
    MOUNT_SEALED,  /* an empty folder that ends up read-only */
    MOUNT_PRIVATE, /* an empty folder that stays writable */
    MOUNT_MASK,    /* a file that cannot be opened */
    MOUNT_PROC,
    MOUNT_DEV,
    MOUNT_UNLISTED, /* no mount: a folder in a sealed one that can be entered but not listed */
    MOUNT_LINK,     /* no mount: a symbolic link made anew in an empty folder */
    MOUNT_PINNED_LINK, /* a link mounted on itself, so that it stays; bubblewrap cannot do this */
} MountKind;

typedef struct {
    MountKind kind;
    char *path;
    const char *target; /* of a link; borrowed from the Scope */
    Identity identity;  /* what must be found there afterwards; inode 0 if anything will do */
} Mount;

/* A folder comes before what is in it. */
typedef struct {
    Mount *items;
    size_t count;
} Plan;

Plan plan_make(const Scope *scope);
void plan_free(Plan *plan);

/* The session's files are expected on consecutive descriptors from PLAN_FIRST_FILE. */
List plan_arguments(const Plan *plan, Network network, const Session *session);
