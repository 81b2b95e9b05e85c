/* Runs a start: `shell` and `run`. */
#pragma once

#include "wrapper/cli/start.h"

/*
 * Resolves it and runs it, again for as long as the user asks for that with more grants. Gives the
 * exit status. The caller frees `start`, which must start zeroed.
 */
int launch_run(Start *start, const Invocation *invocation, Error *error);
