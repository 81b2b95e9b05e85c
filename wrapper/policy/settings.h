/* Package managers' settings: the originals are blocked, and the sandbox gets cleaned copies. */
#pragma once

#include "wrapper/machine/candidates.h"
#include "wrapper/policy/policy.h"

/* Passes on the settings that are given as variables outside, unless a layer has set them. */
void settings_pass_variables(Policy *policy);
/* Blocks the files, and grants what they cannot do without, such as a certificate. */
void survey_settings(const Survey *survey, Facts *facts);
/* Once the rules are made: puts a copy wherever a tool looks for a file that is still blocked. */
void settings_provide(Policy *policy);
