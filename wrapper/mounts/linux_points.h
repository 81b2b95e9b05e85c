/*
 * Mount points, links and files in the sandbox's own folders: a tmpfs, or a private folder that
 * lasts. Such a folder may hold anything that a sandbox has put there. All set errno.
 */
#pragma once

#include "wrapper/mounts/plan.h"

/* Carries out a step that is no mount. `path` is relative to `folder`. */
bool point_create_step(int folder, const char *path, const Mount *step);
/* Creates a mount point for `tree` in `folder`, which is a mount of the kind `around`. */
bool point_create(int folder, const char *path, int tree, MountKind around);
/* Likewise in a running sandbox, even if its folder is sealed. Gives the mount point, or -1. */
int point_create_live(const char *path, int tree, MountKind around);
/* The tmpfs around `path` may be sealed, so this gives a writable copy, and the path in that. */
int point_open_tmpfs(const char *path, const char **rest);
/*
 * Mounts each folder between `folder` and `path` on itself. If one could be renamed, it would take
 * the grant at `path` along, to where the guard does not look.
 */
bool point_pin_parents(int folder, const char *path);
/*
 * Keeps a copy of the tree at `path` attached where no program can go. Another sandbox that shares
 * the private folder can delete the mount point, and the files under the covers of a tree that is
 * attached nowhere can be replaced.
 */
bool point_keep_attached(const char *path);
/* The place of that copy. The caller frees it. */
char *point_kept_for(const char *path);
