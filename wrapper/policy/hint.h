/* What the user would have to do to reach or write a path. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/scope.h"

/* One sentence, for a verdict on `path` that is not "writable". The caller frees it. */
char *hint_for(const Machine *machine, const Scope *scope, Verdict verdict, const char *path);
/* The flag of the agent or credential feature that opens this abbreviated path, or NULL. */
char *hint_flag(const Machine *machine, const char *path);
