/* What git needs inside, and what it would run outside. */
#pragma once

#include "wrapper/machine/candidates.h"

/* The user's own configuration, readable and protected, with the files that it names. */
void git_survey_user_config(const Survey *survey, Facts *facts);
/* Protects the hooks and configuration of the repository at the top of the real folder `root`. */
void git_protect_repository(const Survey *survey, Facts *facts, const char *root);

/* The settings in the git folder's own config file; see config.h. Empty if it has none. */
List git_read_config(const char *git_folder);
/* The path in a pointer file such as ".git", made absolute; NULL unless it is a regular file. */
char *git_read_pointer(const char *folder, const char *name);
