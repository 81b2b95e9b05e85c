/* What a start adds to the Seatbelt profile, beyond its paths and network. */
#pragma once

#include "wrapper/policy/policy.h"

/* Takes the features' services and rules, and reads the user's own profiles. */
bool seatbelt_rules_add(Policy *policy, Error *error);
