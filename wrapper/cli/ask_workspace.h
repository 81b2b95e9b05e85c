/* The working folder of a launcher that is opened from a starter, where there is no current one. */
#pragma once

#include "wrapper/cli/invocation.h"

/*
 * Asks until the user names a folder that can be a workspace, saves it in the launcher and gives
 * its path. NULL, without an error, if they give up.
 */
char *ask_workspace(const Machine *machine, const char *launcher, const Config *layer,
                    Error *error);
