/* Home can be reached by more paths than $HOME, and other users' homes lie next to it. */
#pragma once

#include "wrapper/machine/candidates.h"

/* Hides home, its neighbours, and its other mounts. */
void survey_homes(const Machine *machine, Facts *facts);
