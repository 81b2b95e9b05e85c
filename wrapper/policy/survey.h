/* Looks up everything on this machine that a Scope depends on. Writes nothing and runs nothing. */
#pragma once

#include "wrapper/machine/candidates.h"
#include "wrapper/store/storage.h"
#include "wrapper/store/taint_log.h"

bool survey_run(const Survey *survey, const Storage *storage, const TaintLog *taint_log,
                Facts *facts, Error *error);
