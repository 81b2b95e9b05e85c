/* Opens the shelf, which is what `scopeshelf` without a command does on a terminal. */
#pragma once

#include "base/error.h"

/* Returns the exit status. */
int shelf_command(Error *error);
