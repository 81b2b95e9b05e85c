/*
 * Another command in a running sandbox. Init forks for it, so it is confined like the first. This
 * process has its terminal, and the sandbox's supervisor goes on with everything else.
 */
#pragma once

#include "wrapper/scope/scope.h"
#include "wrapper/supervisor/handover.h"

/* `channel` is the connection of a `join`. Without arguments, it runs the shell. Gives the status.
 */
int joined_run(int channel, const Scope *scope, Handover command, const char *hostname,
               Error *error);
