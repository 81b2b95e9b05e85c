/* How something that runs later, or elsewhere, calls this scopeshelf. */
#pragma once

#include "wrapper/machine/machine.h"

/*
 * `scopeshelf open LAUNCHER`, by a path that outlasts upgrades, and with the variables that move
 * scopeshelf's files: the Dock does not set them. False if that cannot be written down or typed.
 */
bool self_open_command(const Machine *machine, const char *launcher, List *words, Error *error);
