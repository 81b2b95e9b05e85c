/*
 * `git status` looks into every repository that the index names, and obeys its configuration. So a
 * repository that a sandbox has made or staged runs code outside.
 */
#pragma once

#include <time.h>

#include "wrapper/scope/scope.h"

typedef struct {
    const char *root; /* of the work tree */
    char *index;
    int first; /* the index at the start, which stays open when git replaces it */
    struct stat as_opened;
    char *stamp; /* of the index at the last scan */
    time_t since;
    List links; /* the gitlinks at the last scan */
} Staged;

/* Reads nothing yet. */
Staged staged_open(const char *root);
/* Adds the index itself if it has changed, and cannot be read to the end. */
void staged_scan(Staged *staged, const Scope *scope, bool is_last, List *repositories);
void staged_close(Staged *staged);
