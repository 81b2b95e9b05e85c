/* Linked worktrees and submodules, which keep their git folder outside the workspace. */
#pragma once

#include "wrapper/machine/candidates.h"

/* Grants what the one at the real path `workspace` keeps elsewhere. */
void git_survey_worktree(const Survey *survey, Facts *facts, const char *workspace);
/*
 * The real git folder that the work tree at the real path `root` shares with its other worktrees.
 * NULL if a pointer is not confirmed from the other side.
 */
char *git_common_folder(const char *root);
