/*
 * Without mounts, a private folder is filled before the start: with clones of the files of each
 * copy-on-write folder that belongs in it, and with links to whatever else is granted there.
 */
#pragma once

#include "wrapper/scope/scope.h"

/* A tool works without a file that cannot be cloned or linked, so this reports no failure. */
void clones_update(const Scope *scope);
