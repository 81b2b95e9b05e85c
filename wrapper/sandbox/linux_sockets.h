/* Whose a socket file is, for kernels whose Landlock cannot tell. */
#pragma once

#include <stdbool.h>

/*
 * Whether a socket of this machine's network is bound to that file, and no process of a sandbox has
 * it. `proc` is that sandbox's /proc. Blocks.
 */
bool socket_is_bound_outside(const char *path, int proc);
