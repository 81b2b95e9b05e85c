/* Fetches the keys, and keeps them out of what the sandbox is given. */
#pragma once

#include "wrapper/policy/policy.h"

/* Fills policy->keys. `taint_log` must include what this start makes writable. */
bool keys_fetch(Policy *policy, const TaintLog *taint_log, Error *error);
/* Puts placeholders into the variables, the command and the files that hold a key. */
void keys_replace(Policy *policy);
