/* Tells init what to run, and with which descriptors. */
#pragma once

#include "pty/terminal.h"
#include "wrapper/policy/policy.h"
#include "wrapper/sandbox/pump.h"

/* Has init open a PTY, and gives its master or -1. */
int handover_open_terminal(int channel, Error *error);
/* Everything but the START message. `terminal` may be NULL. */
bool handover_command(int channel, Pumps *pumps, const Policy *policy, const Terminal *terminal,
                      Error *error);
