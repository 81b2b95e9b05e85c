/* Settings for the git inside. They travel in variables, and so change no file of the user's. */
#pragma once

#include "wrapper/policy/policy.h"

void git_variables_add(Policy *policy, const char *key, const char *value);
