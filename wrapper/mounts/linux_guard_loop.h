/* The guard's rounds. Each looks at how things are now, and trusts no memory of how they were. */
#pragma once

#include "wrapper/mounts/linux_mounts.h"

/* Returns when `channel` ends, or when something that must be covered cannot be. */
void guard_loop_run(const Scope *scope, const Plan *plan, const Namespaces *namespaces,
                    int channel);
