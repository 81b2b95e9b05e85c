/* Shell startup files: the sandbox may read them, but a shell outside runs them. */
#pragma once

#include "wrapper/machine/candidates.h"

/* Adds a startup file or folder as readable, and as protected. */
void candidates_add_startup_file(Facts *facts, const char *path, Candidate pattern);
/*
 * Protects what the startup files of every shell load, and blocks the histories that they name.
 * Sets ZDOTDIR in `path_variables`, and gives the real path of the file that sets it, or NULL.
 */
char *survey_startup_files(const Survey *survey, Facts *facts, List *path_variables);
