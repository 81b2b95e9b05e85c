/* The menu bar item on macOS. launchd runs it, now and at every login. */
#pragma once

#include "wrapper/machine/machine.h"

/* Both say what they have done. */
bool menu_bar_install(const Machine *machine, Error *error);
bool menu_bar_remove(const Machine *machine, Error *error);
