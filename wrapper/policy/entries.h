/* From the entries of the layers to candidates. */
#pragma once

#include "wrapper/machine/candidates.h"

/* Adds every path that the layers name. */
bool survey_entries(const Survey *survey, Facts *facts, Error *error);
/*
 * The absolute path that a user's entry names. A relative one starts in the project file's folder,
 * or else in `folder`, which may be NULL.
 */
char *entry_path(const Machine *machine, const Entry *entry, const char *folder, Error *error);
