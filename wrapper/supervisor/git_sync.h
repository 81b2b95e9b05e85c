/* Keeps the sandbox's copies of git's configuration and hooks in step with the real ones. */
#pragma once

#include "wrapper/policy/policy.h"
#include "wrapper/supervisor/reporter.h"

typedef struct GitSync GitSync;

GitSync *git_sync_new(struct event_base *loop, const Policy *policy, Reporter *reporter);
/* Call when the sandbox's grants have changed. */
void git_sync_soon(GitSync *sync);
/* Call when the sandbox has ended. Carries over what is left. */
void git_sync_free(GitSync *sync);
