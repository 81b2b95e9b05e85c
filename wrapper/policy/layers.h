/* Finds the layers that a command line means. */
#pragma once

#include "wrapper/policy/policy.h"

/* Fills in the policy's layers, project and launcher. */
bool layers_gather(Policy *policy, Error *error);
/* Once the workspace is chosen: adds what the user has answered about it at earlier starts. */
bool layers_read_answers(const Policy *policy, Config *answers, Error *error);
/* False if `ask` is off. A project file and the managed policy can only switch it off. */
bool layers_allow_questions(const Layers *layers);
/* The value of a flag as a launcher stores it. The caller frees it. */
char *entry_portable_value(const Machine *machine, const Entry *entry);
