/* How a command that runs inside a sandbox learns about it and talks to its supervisor. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* Fails inside a sandbox. Commands that work only outside call this first. */
bool inside_refuse(Error *error);
/* Calls the supervisor of the enclosing sandbox; see control_call(). */
char *inside_call(const char *verb, const char *argument, bool *agreed);
/* Reads the scope of the enclosing sandbox, which must exist. */
bool inside_read_scope(Scope *scope, Error *error);
