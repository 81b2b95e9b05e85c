/* Whether a start takes checkpoints, of what, and within which limits. */
#pragma once

#include "wrapper/policy/policy.h"
#include "wrapper/undo/store.h"

/* The real folder to keep, or NULL for none. It lives as long as the process. */
const char *checkpoints_workspace(const Policy *policy);
UndoLimits checkpoints_limits(const Policy *policy);
