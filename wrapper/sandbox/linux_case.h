/*
 * A Windows drive under WSL, and some other 9p and FUSE file systems, ignore case while the kernel
 * does not know it. A cover on .git/config then does not cover .git/CONFIG.
 */
#pragma once

#include "base/error.h"
#include "wrapper/mounts/plan.h"

/* False if another spelling would get past one of the plan's covers at or below `top`. */
bool case_check_covers(const Plan *plan, const char *top, Error *error);
