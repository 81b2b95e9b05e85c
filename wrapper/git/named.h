/* The files that git's configuration names for reading. */
#pragma once

#include "wrapper/machine/candidates.h"

/* Where a setting stands: both are real paths, and `first` is the file that git opens by itself. */
typedef struct {
    const char *file;
    const char *first;
} NamedBy;

/* The value of a `setting` from git_config_parse(), if it names such a file; or NULL. */
const char *git_named_file(const char *setting);
/* Makes a file readable, unless it is a secret or a sandbox could have named it. */
void git_show_named(Facts *facts, const char *path, NamedBy named_by);
/* Likewise for the object folders that a git folder borrows from. Protects the list of them. */
void git_show_alternates(Facts *facts, const char *git_folder);
