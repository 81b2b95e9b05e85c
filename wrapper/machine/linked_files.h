/* What startup files and configuration folders link to or load, as in a dotfiles folder. */
#pragma once

#include "wrapper/machine/candidates.h"

/* Grants and protects that for each startup file so far, and for agents' instructions. */
void survey_linked_files(const Survey *survey, Facts *facts);
