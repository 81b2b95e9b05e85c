/* Reads the files of a git folder. git itself is never run outside the sandbox. */
#pragma once

#include "wrapper/git/index.h"

enum {
    GIT_MAX_CONFIG_BYTES = 4 << 20
};

/* The settings in one configuration file; see config.h. Empty if it cannot be read. */
List git_read_settings(const char *path);
/* Likewise for the git folder's own. */
List git_read_config(const char *git_folder);
/* The path in a pointer file such as ".git", made absolute; NULL unless it is a regular file. */
char *git_read_pointer(const char *folder, const char *name);
/* The git folder of the work tree at `root`. It need not exist. */
char *git_folder_of(const char *root);
/* Adds the paths of the repositories that its index names. False if it cannot name them all. */
bool git_read_links(const char *git_folder, List *links);
/* Visits the entries of its index, as far as they can be read. */
void git_read_entries(const char *git_folder, GitVisit *visit, void *context);
/* Whether a folder of this name, in a git folder, holds no submodule's git folder. */
bool git_is_content_folder(const char *name);

/* Whether nothing is at `path`, as opposed to something that cannot be examined. */
bool git_is_absent(const char *path);
/* Whether `name` is in `folder`, or may be. */
bool git_folder_has(const char *folder, const char *name);
/* The text of a regular file. NULL for a link, and for a file that has a NUL. */
char *git_read_plain(const char *path, size_t limit);
