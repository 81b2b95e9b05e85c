/* Finds what a shell loads by starting it in a sandbox that can neither write nor send anything. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/scope.h"

/* Traces the scope's shell. Blocked files stay blocked, so what they would load is not found. */
List tracer_run(const Machine *machine, const Scope *scope);
