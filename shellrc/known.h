/* What is known of shells and their add-ons without reading a file, in the shell's own words. */
#pragma once

#include "base/libc.h"
#include "shellrc/family.h"

/* A script that loads the files which this shell reads at its start. */
const char *known_startup_script(ShellFamily family, bool login);
/* The paths that a command, or a loaded file with this name, goes on to use; or NULL. */
const char *known_paths_of(const char *name);
/* The folders in home that many programs share, and that are therefore no framework's own. */
extern const char known_shared_folders[];
