/*
 * `git status` looks into every repository that the index names, and `git submodule update` reuses
 * any git folder under `modules`. Both obey its configuration. Those of the start are protected, so
 * this finds the ones that a sandbox has made or staged since.
 */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct {
    const char *root; /* of the work tree, as the scope names it */
    char *stamp;      /* of the index when `links` was read */
    bool is_touched;  /* the index has changed since the start */
    List links;
    List others; /* the stamps of the other worktrees' indexes */
} Staged;

/* An index that is known to have no gitlinks is not read again until it changes. */
Staged staged_open(const char *root, bool has_links);
/* `location` is where the work tree is now. An index that cannot be read is reported itself. */
void staged_scan(Staged *staged, const Scope *scope, const char *location, bool is_last,
                 List *repositories);
void staged_close(Staged *staged);
