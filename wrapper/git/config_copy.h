/* Keeps a configuration file and its private copy in step. */
#pragma once

#include "wrapper/git/copy.h"

extern const GitCopyKind git_config_copy;

/*
 * For when no sandbox uses the real file. Carries over what had to wait for that, takes out what
 * edits in place have left, and removes a config.worktree that is empty.
 */
void git_config_copy_finish(GitCopy *copy);
