/*
 * Single steps with mounts. A sandbox may be swapping folders for links meanwhile, so they work on
 * descriptors and follow no link. A "tree" is a mount with those below it. All set errno.
 */
#pragma once

#include "wrapper/mounts/plan.h"

/* What is at a path is not the file that was checked. */
enum {
    TREE_CHANGED = ESTALE
};

/* Opens the last name itself even if it is a link, and follows no link before it. */
int open_exactly(int folder, const char *path);
FileId file_id_at(int fd);
/* Whether it is the file that was checked when the plan was made. Sets errno to TREE_CHANGED. */
bool is_planned_file(int fd, const Mount *mount);
bool is_same_mount(int a, int b);
bool is_mount_root(int fd);

/* A copy as it is, with or without the mounts below it. */
int tree_clone(int source, bool recursive);
/* A copy of what `source` shows, with the rights of a mount of this kind. */
int tree_copy(int source, MountKind kind);
/* Gives the machine's view a place for the files that tree_for() makes. */
bool made_files_open(void);
/* The tree for a step of a plan. Unless that is a tmpfs, this must run in the machine's view. */
int tree_for(const Mount *mount);
/* Whether it is the hidden home over FUSE. */
bool tree_is_served(int tree);
/* An overlay remembers what each name led to. This makes it look at the real folder again. */
bool tree_forget_names(int tree);
/* Changes one mount, and none below it. */
bool tree_set_writable(int tree, bool writable);
bool tree_set_read_only_recursive(int tree);
/* Also moves a mount that is attached already. */
bool tree_attach(int tree, int point);
/* Slides it under the mount in view, so that it shows once that is moved. Needs Linux 6.5. */
bool tree_attach_beneath(int tree, int top);
/* Detaches the topmost mount at a path. */
bool tree_detach(const char *path);
