/* Finds the layers that a command line means. */
#pragma once

#include "wrapper/cli/start.h"

/* Fills in the start's layers, project and launcher. */
bool layers_gather(Start *start, Error *error);
/* Says why the project file needs approval, and shows how it differs from what was accepted. */
void layers_show_change(const Host *host, const Project *project);
