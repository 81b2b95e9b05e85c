/* A new pseudo-terminal. */
#pragma once

#include <stdbool.h>

/* Opens both ends, close-on-exec, and makes it the caller's controlling terminal. Sets errno. */
bool pty_open_controlling(int *master, int *slave);
