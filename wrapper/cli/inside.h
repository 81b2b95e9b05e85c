/* What commands that run inside a sandbox know of it. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* Reads the scope of the enclosing sandbox, which must exist. */
bool inside_read_scope(Scope *scope, Error *error);
