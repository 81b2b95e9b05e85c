/* The part of the gate that differs between systems. */
#pragma once

#include "wrapper/scope/target.h"

/* From here on this process writes no file and starts no program. Sets errno. */
bool confine_gate(void);

/* Makes an address local in the sandbox's own network, so that the gate can listen on it. */
void confine_add_address(const Address *address);
