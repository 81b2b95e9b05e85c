/* The files that a start puts into the sandbox's session folder. */
#pragma once

#include "wrapper/policy/policy.h"

/* Needs the whole scope. Also settles the command, which shims and wrappers change. */
void session_assemble(Policy *policy);
