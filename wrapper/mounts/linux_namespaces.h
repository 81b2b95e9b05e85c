/* The two mount namespaces between which the guard moves, and what it has attached. */
#pragma once

#include "wrapper/mounts/linux_old_views.h"

/* The lowest mount that the guard has attached at a path. Moving it moves all that lie on it. */
typedef struct {
    char *path;
    int tree; /* -1 once it has gone */
} OwnMount;

/* A tree that a change has taken out of view. It is attached at a spare mount point. */
typedef struct {
    char *point;
    int tree;
    bool is_sealed; /* no path leads into it */
} OldTree;

typedef struct {
    int machine; /* a copy that follows the machine's own */
    int sandbox;
    int process;     /* the guard's folder in the machine's /proc */
    int mountinfo;   /* of the sandbox, from mounts_attach() on */
    Buffer unsealed; /* the part of its next line that has been read */
    struct {
        OwnMount *items;
        size_t count;
        Index index;
    } own; /* in the sandbox */
    struct {
        OldTree *items;
        size_t count;
    } old;
    size_t spare_points; /* how many have been made */
    OldViews old_views;
    bool serves_home; /* over FUSE */
} Namespaces;

/* Joins the user namespace that owns `sandbox`, and ends up in the machine's view. */
bool namespaces_open(Namespaces *namespaces, int sandbox);
bool namespace_enter(int mount_namespace);

/* Takes the descriptor. With -1, it forgets the path. */
void own_mount_set(Namespaces *namespaces, const char *path, int tree);
/* Lends the descriptor, or gives -1. */
int own_mount_at(const Namespaces *namespaces, const char *path);
