/*
 * pnpm, uv, Bun and conda install packages as hard links into a store in home. No rule on a path
 * protects such a store: writing a package in the project changes it for every other project.
 */
#pragma once

#include "base/list.h"

/* The package folders in the top two levels of `project` in which a sample finds hard links. */
List hard_links_find(const char *project);
