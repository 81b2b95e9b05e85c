/* What a start asks on the terminal, before any sandbox runs. */
#pragma once

#include "wrapper/store/project.h"

/* Says why the project file needs approval, and shows how it differs from what was accepted. */
void show_project_change(const Machine *machine, const Project *project);
bool confirm_project(const Machine *machine, const Project *project);
bool confirm_workspace(const char *folder);
