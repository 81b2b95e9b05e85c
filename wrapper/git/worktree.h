/* Linked worktrees and submodules, which keep their git folder outside the workspace. */
#pragma once

#include "wrapper/machine/candidates.h"

/* Grants what the one at the real path `workspace` keeps elsewhere. */
void git_survey_worktree(const Survey *survey, Facts *facts, const char *workspace);
