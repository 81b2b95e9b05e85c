/* The guard handles names that the sandbox chooses, so it gives up what its job does not need. */
#pragma once

#include "base/libc.h"

/* Leaves no system call that runs a program, reaches a network or touches another process. */
bool guard_limit_calls(void);
/* Must follow the joining of a user namespace, which gives every capability. Both set errno. */
bool guard_limit_privileges(void);
