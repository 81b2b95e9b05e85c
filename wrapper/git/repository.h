/* What git needs inside, and what it would run outside. */
#pragma once

#include "wrapper/machine/candidates.h"

/*
 * Shows the user's own configuration with the files that it names. Protects the hooks and
 * configuration of the repository at the top of each of the real folders `roots`, and of the
 * repositories in it that git visits.
 */
void git_survey(const Survey *survey, Facts *facts, const List *roots);

/*
 * The file that `key`, such as core.excludesfile, names for the work tree at `top`; or else the
 * one called `usual` in the user's git folder. The caller frees it.
 */
char *git_find_list(const Machine *machine, const char *top, const char *key, const char *usual);
