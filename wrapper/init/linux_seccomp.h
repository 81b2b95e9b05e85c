/* The few system calls that reach past namespaces and mounts. */
#pragma once

#include <stdbool.h>

/* Loads the filter, for this process and all it starts. Sets errno. */
bool seccomp_refuse_calls(bool nesting);
