/* A new pseudo-terminal. */
#pragma once

#include "base/libc.h"

/* Opens both ends, close-on-exec. Sets errno. */
bool pty_open(int *master, int *slave);
/* Like pty_open(), and makes the slave the caller's controlling terminal. */
bool pty_open_controlling(int *master, int *slave);
