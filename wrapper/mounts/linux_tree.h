/*
 * Single steps with mounts. A sandbox may be swapping folders for links meanwhile, so they work on
 * descriptors and follow no link. A "tree" is a mount that is not attached yet. All set errno.
 */
#pragma once

#include "wrapper/mounts/plan.h"

/* What is at a path is not the file that was checked. */
enum {
    TREE_CHANGED = ESTALE
};

/* Opens the last name itself even if it is a link, and follows no link before it. */
int open_exactly(int folder, const char *path);
bool is_same_file(int fd, const FileId *checked);
bool is_mount_root(int fd);

/* A copy as it is, with or without the mounts below it. */
int tree_clone(int source, bool whole);
/* A copy of what `source` shows, with the rights of a mount of this kind. */
int tree_copy(int source, MountKind kind);
/* The tree for a step of a plan, from the files of the current mount namespace. */
int tree_for(const Mount *mount);
/* Changes one mount, and none below it. */
bool tree_set_writable(int tree, bool writable);
/* Makes it read-only, and all below it. */
bool tree_set_read_only_recursive(int tree);
bool tree_attach(int tree, int point);
/* Detaches the topmost mount at a path. */
bool tree_detach(const char *path);
