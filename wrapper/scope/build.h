/* Turns candidates into rules, or says why one cannot be granted. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/facts.h"

/* Fills in the rules, links and notices of a scope whose `home` and `restricts_missing` are set. */
bool scope_build(Scope *scope, const Facts *facts, Error *error);
