/* The files that a start puts into the sandbox's session folder. */
#pragma once

#include "wrapper/policy/policy.h"

/* Needs the whole scope. Also settles the command, which shims and wrappers change. */
void session_assemble(Policy *policy);
/* That includes this, which is needed again if the scope changes before the start. */
void session_describe_scope(Policy *policy);
