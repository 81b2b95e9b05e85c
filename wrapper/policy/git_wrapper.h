/* The `git` that comes first on the sandbox's PATH; see control/git_command.h. */
#pragma once

#include "wrapper/policy/policy.h"

/* Adds it to the session if git is installed, with the variables that git needs. */
void git_wrapper_add(Policy *policy);
