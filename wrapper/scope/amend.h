/* Changes to the path rules of a running sandbox. No I/O. */
#pragma once

#include "wrapper/scope/scope.h"

/* Takes from `fresh` its live grant of `path`, and all that restricts that grant. */
void scope_adopt(Scope *scope, const Scope *fresh, const char *path);
/* The paths of rules, and the links, that are more open in `scope` than in `fresh`. */
List scope_more_open_paths(const Scope *scope, const Scope *fresh);
/* The last grant of exactly this path that the user has made, or NULL. */
Rule *scope_find_grant(Scope *scope, const char *path);
/* Replaces the grants of `path` with a rule that gives it the zone of its folder. */
void scope_withdraw(Scope *scope, const char *path);
