/* What a start adds to the Seatbelt profile, beyond its paths and network. */
#pragma once

#include "wrapper/cli/start.h"

/* Takes the features' services and rules, and reads the user's own profiles. */
bool extras_add(Start *start, Error *error);
