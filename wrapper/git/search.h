/* Looks through a folder for repositories that no index or pointer file names. */
#pragma once

#include "base/libc.h"

typedef enum {
    GIT_FOUND_WORK_TREE,
    GIT_FOUND_GIT_FOLDER, /* such as a bare repository */
    GIT_FOUND_UNLISTABLE  /* git could enter this folder, but we cannot see what it holds */
} GitFound;

typedef void GitSearchVisit(void *context, GitFound found, const char *path);

/* Goes level by level, follows no link, and ends once it has read `max_names` names. */
void git_search(const char *top, size_t max_names, GitSearchVisit *visit, void *context);
