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

bool rule_is_of_feature(const Rule *rule, const char *feature);
/* The paths and sockets that a feature shows, each folder before what is in it. */
List scope_feature_paths(const Scope *scope, const char *feature);
/* Like scope_adopt() and scope_withdraw(), for one of those. */
void scope_adopt_from_feature(Scope *scope, const Scope *fresh, const char *path,
                              const char *feature);
void scope_withdraw_from_feature(Scope *scope, const char *path, const char *feature);
