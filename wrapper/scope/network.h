/* The network settings of a Scope. */
#pragma once

#include "wrapper/scope/scope.h"

/* The project file and the managed policy can only make the user's choice stricter. */
void network_resolve(const Config *config, Scope *scope);
/* Whether every host and port that the rule `inner` matches, `outer` matches too. */
bool network_rule_covers(const char *outer, const char *inner);
