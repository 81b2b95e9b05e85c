/* `scopeshelf` alone, on a terminal. */
#pragma once

#include "base/error.h"

/* Gives the exit status. */
int shelf_command(Error *error);
