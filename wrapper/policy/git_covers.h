/*
 * Keeps git from staging the covers of blocked files. It is told to ignore those that it does not
 * track. A tracked one gets a cover of the size that the index has, and a filter that gives git
 * the content which it has already, so the file looks unchanged.
 */
#pragma once

#include "wrapper/policy/policy.h"

/* Needs the rules. Says whether the index may have to be refreshed before files are restored. */
bool git_covers_hide(Policy *policy);
