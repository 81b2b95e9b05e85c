/*
 * The rules in an agent's state folder. Plain data stays writable, scratch folders are private, and
 * everything else is protected if it exists, and watched for if it does not.
 */
#pragma once

#include "wrapper/machine/candidates.h"

/* Call it after the layers' own paths have been added. */
bool survey_state(const Survey *survey, Facts *facts, Error *error);
