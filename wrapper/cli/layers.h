/* Finds the layers that a command line means, and lays them end to end. */
#pragma once

#include "wrapper/cli/cli.h"

/* Sets *launcher to the short name of the launcher in use, or leaves it NULL. */
bool layers_gather(const Invocation *invocation, Config *config, char **launcher, Error *error);
