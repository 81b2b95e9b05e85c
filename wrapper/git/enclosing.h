/* The repository around a workspace that is only one of its subfolders. */
#pragma once

#include "wrapper/machine/candidates.h"

#define FEATURE_REPOSITORY "repository"

/*
 * The top of the work tree that the real `folder` lies in, which may be that folder itself. NULL if
 * there is none, or if it is another user's, which git refuses too.
 */
char *git_top_of(const char *folder);
/*
 * With the feature on, grants the git folder and shows the work tree. Adds its top to `roots`, the
 * folders whose repositories are to be protected.
 */
void git_survey_enclosing(const Survey *survey, Facts *facts, List *roots);
