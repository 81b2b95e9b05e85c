/* Finds the layers that a command line means. */
#pragma once

#include "wrapper/policy/policy.h"

/* Fills in the policy's layers, project and launcher. */
bool layers_gather(Policy *policy, Error *error);
