/*
 * Starts a shell so that it loads the user's own files, then uses the launcher's history and marks
 * its prompt. The shims in shims/ are constant text; paths reach them as variables.
 */
#pragma once

#include "base/embedded.h"
#include "base/list.h"

typedef struct {
    const char *shell;
    const char *session_folder; /* where the shims are placed, read-only */
    const char *history_folder;
    bool login;
} ShimStart;

/* All shims, named by their path in the session folder. */
extern const Embedded shim_files[];

/* Whether this shell uses that shim, itself or for a bash or zsh that is started in it. */
bool shim_is_for(const Embedded *file, const char *shell);
/* The command that starts the shell. Adds what the shims need to `environment`. */
List shim_command(const ShimStart *start, List *environment);
