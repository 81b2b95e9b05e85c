/* Keeps a configuration file and its private copy in step. */
#pragma once

#include "wrapper/git/copy.h"

extern const GitCopyKind git_config_copy;

/*
 * For when no sandbox uses the real file. Carries over what had to wait for that, takes out what
 * edits in place have left, and removes a config.worktree that is empty.
 */
void git_config_copy_finish(GitCopy *copy);
/* Keeps a link to the present version of a copy, in case a git inside loses its content. */
void git_config_copy_remember(int copies, int bases, const char *name);
