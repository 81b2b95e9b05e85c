/*
 * A program keeps its working folder when a live change covers that folder or moves its mount. No
 * path leads there, so the guard holds a descriptor of the folder and repairs through that too.
 */
#pragma once

#include "wrapper/mounts/guard_order.h"

typedef struct {
    char *path;           /* in the sandbox, for reports */
    GuardedPath relative; /* to the folder of the view */
} OldGuardedPath;

typedef struct {
    char *path; /* which led to the folder */
    int folder;
    bool was_writable;
    struct {
        OldGuardedPath *items;
        size_t count;
    } guarded; /* what any order has restricted since */
} OldView;

typedef struct {
    OldView *items;
    size_t count;
} OldViews;

/* Remembers that `path` leads to `folder` under `order`, before that is changed. */
void old_views_add(OldViews *views, const GuardOrder *order, const char *path, int folder);
/* Forgets what is detached or in view again, and restricts the rest as a new order demands. */
void old_views_update(OldViews *views, const GuardOrder *order);
bool old_view_is_detached(const OldView *view);
