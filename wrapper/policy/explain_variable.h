/* Whether a variable enters a sandbox, and how to change that. Its value is never looked at. */
#pragma once

#include "wrapper/policy/explain.h"

/*
 * The variable that a subject of `why` names, or NULL: $NAME, ${NAME}, or a bare name that no one
 * would write for a host. The caller frees it.
 */
char *variable_named_by(const char *subject);
/* Inside a sandbox, only the policy's scope is known. */
Explanation explain_variable(const Machine *machine, const Policy *policy, bool inside,
                             const char *name);
