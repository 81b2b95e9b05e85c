/*
 * Follows granted paths that are moved or deleted from outside. A mount stays with its folder, so
 * the sandbox goes on writing a moved project under its old name.
 */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct {
    char *path;     /* as the scope names it */
    char *location; /* where it was at the last scan */
    int fd;         /* -1 for a file, and once it is lost */
    bool is_lost;
} FollowedGrant;

/* Starts zeroed. */
typedef struct {
    FollowedGrant *items;
    size_t count;
    bool has_moved; /* any of them */
} FollowedGrants;

void followed_add(FollowedGrants *grants, const char *path);
/* Adds a sentence for each that has been moved or deleted since the last scan. */
void followed_scan(FollowedGrants *grants, const Scope *scope, List *notices);
/* Where the machine has what the sandbox sees at `path`. The caller frees it. */
char *followed_locate(const FollowedGrants *grants, const char *path);
void followed_free(FollowedGrants *grants);
