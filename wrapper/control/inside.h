/* What commands that run inside a sandbox know of it. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* For what works only outside: false, with the reason, inside a sandbox. */
bool inside_refuse(Error *error);
/* Calls its supervisor; see control_call(). */
char *inside_call(const char *verb, const char *argument, bool *agreed);
/* Reads the scope of the enclosing sandbox, which must exist. */
bool inside_read_scope(Scope *scope, Error *error);
