/* The authorities that the gate trusts with a key, and those that the sandbox trusts. */
#pragma once

#include "wrapper/policy/policy.h"

/* Points the sandbox's clients at the files that roots_provide() will add. */
void roots_announce(Policy *policy);
/* On macOS: leads the programs that would ask the keychain or trustd for roots to a file. */
void roots_replace_keychain(Policy *policy);
/* Fills policy->roots. `taint_log` must include what this start makes writable. */
void roots_read(Policy *policy, const TaintLog *taint_log);
/* Adds the files to the session folder: the user's roots, and the gate's `authority`. */
void roots_provide(Policy *policy, const char *authority);
