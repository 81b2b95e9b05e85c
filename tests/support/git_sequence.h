/* Seeded sequences of everyday git commands, which must do inside what they do outside. */
#pragma once

#include "tests/support/world.h"

/* Runs one outside and one inside, each in a new clone, and compares them. */
void compare_git_sequence(unsigned seed, size_t length);
