/* Who the command is inside: its shell, its name and its variables. */
#pragma once

#include "wrapper/cli/start.h"

/* Needs the merged layers and the starting folder, which the user spelled as `folder`. */
bool identity_settle(Start *start, const char *folder, Error *error);
