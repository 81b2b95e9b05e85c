/* The guard's rounds. Each looks at how things are now, and trusts no memory of how they were. */
#pragma once

#include "wrapper/sandbox/linux_mounts.h"

/* Returns when `channel` ends, or when something that must be covered cannot be. */
void patrol_run(const Scope *scope, const Plan *plan, const Views *views, int channel);
