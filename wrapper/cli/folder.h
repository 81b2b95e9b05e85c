/* The starting folder. Where the user happens to stand is never granted silently. */
#pragma once

#include "wrapper/cli/cli.h"
#include "wrapper/scope/scope.h"

/* Asks whether to work in the current folder, and adds it to `config` if so. */
void folder_offer_current(const Host *host, Config *config);
/* Sets *workspace to its path as the user spelled it, or leaves it NULL if there is none. */
bool folder_choose_workspace(const Host *host, const Config *config, char **workspace,
                             Error *error);
/* False, with what is granted instead, unless the scope shows its starting folder. */
bool folder_check_shown(const Scope *scope, Error *error);
