/* The sandbox's name, shell and variables. */
#pragma once

#include "wrapper/policy/policy.h"

/* Needs the merged layers, the starting folder and the back end. */
bool environment_settle(Policy *policy, Error *error);
/* Where there are no mounts, points the XDG variables at the private folders. Needs the rules. */
void environment_lead_to_private_data(Policy *policy);
