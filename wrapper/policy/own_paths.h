/* The paths of the sandbox itself, and of scopeshelf. */
#pragma once

#include "wrapper/machine/candidates.h"
#include "wrapper/store/storage.h"

void survey_own_paths(const Survey *survey, const Storage *storage, Facts *facts);
