/* Under WSL, Windows' drives hold the user's other home, and can be mounted anywhere. */
#pragma once

#include "base/mountinfo.h"
#include "wrapper/machine/candidates.h"

void drives_hide(const MountInfo *mounts, Facts *facts);
