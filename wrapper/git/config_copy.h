/* Keeps a configuration file and its private copy in step. */
#pragma once

#include "wrapper/git/copy.h"

extern const GitCopyKind git_config_copy;

/*
 * Takes out what edits in place have left in the real file, and removes a config.worktree that is
 * empty. That replaces the file, so no sandbox may be using it.
 */
void git_config_copy_tidy(const GitCopy *copy);
/* Keeps a link to the present version of a copy, in case a git inside loses its content. */
void git_config_copy_remember(int copies, int bases, const char *name);
