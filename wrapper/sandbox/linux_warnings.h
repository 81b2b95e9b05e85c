/* What a start asks for, and this machine will not give it. None of it makes a sandbox weaker. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* Says each with its cure, on standard error. */
void warnings_say(const Scope *scope);
/* Adds what follows if another program holds the one listener that seccomp allows. */
void warnings_explain_listener(Error *error);
