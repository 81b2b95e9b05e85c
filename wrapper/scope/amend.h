/* Changes to the scope of a running sandbox. No I/O. */
#pragma once

#include "wrapper/scope/scope.h"

/* Takes from `fresh`, which has been built with that grant, what it says of `path` and below it. */
void scope_adopt(Scope *scope, const Scope *fresh, const char *path);
/* The last grant of exactly this path that the user has made, or NULL. */
Rule *scope_find_grant(Scope *scope, const char *path);
/* Leaves a rule that gives the path the zone of its folder. */
void scope_withdraw(Scope *scope, const char *path);
