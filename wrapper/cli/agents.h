/* What a start does for agents and for the programs that a launcher names. */
#pragma once

#include "wrapper/cli/start.h"

/*
 * Adds to the command line's layer what `run -- PROGRAM` brings with it, and the presets that a
 * grant of an agent's folder selects. Says whether it added anything.
 */
bool agents_add_implied(Start *start, const char *workspace);
/* Blocks the sign-in of every agent whose preset is not in use. */
void agents_block_unused(Start *start);
/* Creates the state that presets in use must be able to save to. */
bool agents_create_state(const Start *start, Error *error);
/* Gives agents in use their arguments, and has installed ones that are not say how to cure it. */
void agents_add_wrappers(Start *start);

bool agent_is_installed(const Host *host, const Preset *agent);
