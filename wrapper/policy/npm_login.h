/* npm and its kin read a token only from a line in .npmrc that names its registry. */
#pragma once

#include "wrapper/policy/policy.h"

/* The user's .npmrc, which need not exist. The caller frees it. */
char *npm_user_file(const Machine *machine);
/* The registries that this file sends the variable to, or else its only one. */
List npm_login_hosts(const Policy *policy, const char *name);
/* If a secret is an npm token, points npm at a copy of `cleaned` with its lines. It may be NULL. */
void npm_login_provide(Policy *policy, const char *cleaned);
