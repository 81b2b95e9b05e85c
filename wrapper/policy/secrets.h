/* Which keys stay outside, and for which hosts. Nothing here runs a command or reads a key's file.
 */
#pragma once

#include "wrapper/config/secret_entry.h"
#include "wrapper/policy/policy.h"

/* Fills scope.secrets from the merged layers. */
bool secrets_declare(Policy *policy, Error *error);
/* The last entry for this name that has a source, or else an empty one. */
SecretEntry secrets_source(const Config *config, const char *name);
/* Once the environment is built: gives each secret its variable, and git its logins. */
void secrets_announce(Policy *policy);
/* Adds the real keys that presets in `config` would pass, and that need no host to stay outside. */
void secrets_to_offer(const Policy *policy, const Config *config, List *names);
