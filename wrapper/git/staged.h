/*
 * Finds the git folders that git would obey outside, and that are not protected: those that the
 * index, `modules` or `worktrees` lead to, and at the end any other in the work tree. The pointer
 * files on the way stay writable, so that submodules and worktrees can be moved and removed.
 */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct {
    char *git_folder;
    char *stamp; /* of the index when `links` was read */
    bool is_touched;
    List links;
} KnownIndex;

typedef struct {
    char *path;
    char *text;
} KnownPointer;

typedef struct {
    const char *root; /* of the work tree, as the scope names it */
    List hooks_paths; /* the relative values of core.hooksPath */
    struct timespec started;
    Set accepted;  /* stamps and paths: what could run code at the start is the user's own */
    List detached; /* paths whose protection has ended; see detach.h */
    struct {
        KnownIndex *items;
        size_t count;
        Index index;
    } indexes;
    struct {
        KnownPointer *items;
        size_t count;
        Index index;
    } pointers; /* as they were at the start */
} Staged;

/* Borrows the path of `watch`. */
Staged staged_open(const Scope *scope, const Watch *watch);
/*
 * Adds the paths of the files that could run code. `location` is where the work tree is now. A
 * pointer file of the start that has been changed to lead to one is put back.
 */
void staged_scan(Staged *staged, const Scope *scope, const char *location, bool is_last,
                 List *repositories);
void staged_close(Staged *staged);
