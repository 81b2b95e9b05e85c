/* What git needs inside, and what it would run outside. */
#pragma once

#include "wrapper/machine/candidates.h"

/*
 * Shows the user's own configuration with the files that it names. Protects the hooks and
 * configuration of the repository at the top of each of the real folders `roots`, and of the
 * repositories in it that git visits.
 */
void git_survey(const Survey *survey, Facts *facts, const List *roots);
