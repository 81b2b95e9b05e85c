/* What a start does for agents, and for the programs that a launcher names. */
#pragma once

#include "wrapper/policy/policy.h"

/* Adds to `implied` what `run -- PROGRAM` brings with it. */
void agents_imply_for_command(Policy *policy, Config *implied);
/* Adds the preset of each agent whose state folder the user grants in `config`. */
void agents_imply_for_grants(const Policy *policy, const Config *config, Config *implied);
/* Creates the files and folders that the presets in use must be able to save to. */
bool agents_create_state(const Policy *policy, Error *error);
bool agent_is_installed(const Machine *machine, const Preset *agent);
