/* Live grants on macOS: the supervisor's side of ipc/extension_channel.h. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

typedef struct LiveGrants LiveGrants;

/* Copies the scope that the profile was made of, and takes the channel. */
LiveGrants *live_grants_new(const Scope *start, int channel);
/* Safe in any thread. */
bool live_grants_can_reach(const LiveGrants *grants, const Scope *next);
/* Issues and releases extensions, and then has init confirm that `path` is as `next` says. */
bool live_grants_change(LiveGrants *grants, const Scope *next, const char *path, Error *error);
/* Has init release all extensions. False unless it confirms that none is left. */
bool live_grants_end(const LiveGrants *grants);
/* Accepts NULL. */
void live_grants_free(LiveGrants *grants);
