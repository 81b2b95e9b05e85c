/* For `doctor`: the user's own programs, each in a sandbox with the user's real home. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/sandbox/finding.h"

/* The lines of a program's own output begin with this. */
#define DOCTOR_QUOTE "> "

/* Adds a finding for the shell, for git and for each installed agent. */
void doctor_try_programs(const Machine *machine, Findings *findings);
/* What such a start prints with --verbose, and its scope. */
List doctor_describe_start(const Machine *machine);
