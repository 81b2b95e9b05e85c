/* Finds the layers that a command line means. */
#pragma once

#include "wrapper/cli/start.h"

/* Fills in the start's layers, project and launcher. */
bool layers_gather(Start *start, Error *error);
/* The short name of the launcher that a word from the command line means, or NULL. */
char *layers_find_launcher(const Host *host, const char *name, Error *error);
/* Says why the project file needs approval, and shows how it differs from what was accepted. */
void layers_show_change(const Host *host, const Project *project);
