/* Stands between the sandbox and the user's ssh-agent, and passes on only what signs for git. */
#pragma once

#include "wrapper/supervisor/reporter.h"

typedef struct SigningAgent SigningAgent;

/* Takes `listener`, which is inside. `path` is the real agent's socket, and is borrowed. */
SigningAgent *signing_agent_new(struct event_base *loop, int listener, const char *path,
                                Reporter *reporter);
/* Accepts NULL. */
void signing_agent_free(SigningAgent *agent);
