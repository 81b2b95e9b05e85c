/* The policy of a new sandbox. The caller frees it, also after a failure. */
#pragma once

#include "wrapper/policy/policy.h"

/* Reads and merges the layers. That settles all that sandbox_open() needs. */
bool policy_read(Policy *policy, const PolicyInput *input, Error *error);
/* Then surveys the machine, and makes the rules, the environment and the session's files. */
bool policy_resolve(Policy *policy, Error *error);
/* Both steps, for callers that start no sandbox. */
bool policy_load(Policy *policy, const PolicyInput *input, Error *error);
/* Stores what later starts must know of this one. Nothing may run before it has succeeded. */
bool policy_commit_start(Policy *policy, Error *error);
