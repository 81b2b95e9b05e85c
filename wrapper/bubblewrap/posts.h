/*
 * The places where a plan can come undone. The kernel drops a mount whose file is replaced from
 * outside, and a missing path has none. No I/O.
 */
#pragma once

#include "wrapper/bubblewrap/plan.h"

typedef enum {
    POST_BLOCKED,   /* whatever is here must be masked */
    POST_READ_ONLY, /* or be read-only */
    POST_FORBIDDEN, /* or be moved aside */
    POST_COVER,     /* or be covered by `mount` */
    POST_FILE,      /* `mount` must show the file that the machine has here now */
    POST_WATCHED,   /* the supervisor wants to know of writes here */
    POST_GIT_LOCK,  /* git deletes this if it cannot rename it over a protected configuration */
} PostKind;

typedef struct {
    PostKind kind;
    char *path;
    const char *top; /* the highest folder above it whose entries can change */
    const Mount *mount;
    bool missing;
} Post;

typedef struct {
    Post *items;
    size_t count;
} Posts;

/* They borrow from both. */
Posts posts_make(const Scope *scope, const Plan *plan);
void posts_free(Posts *posts);
