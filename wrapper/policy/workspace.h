/* The folder that a sandbox works in. Where the user happens to stand is never granted silently. */
#pragma once

#include "wrapper/policy/policy.h"

bool workspace_flags_name_path(const Policy *policy);
/* Whether nothing says where to work: no launcher, project file, flag or setting. */
bool workspace_is_open(const Policy *policy);
/* If no layer names any path, asks whether to work in the current folder. */
void workspace_offer_current(Policy *policy);
/* Sets policy->workspace from the merged layers, if they have one. */
bool workspace_choose(Policy *policy, Error *error);
/* Once the rules are made: false, with what is granted instead, if the folder is hidden. */
bool workspace_check(Policy *policy, Error *error);
