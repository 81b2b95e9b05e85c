/*
 * An agent keeps only the last of a repeated option, so the user's would replace the preset's.
 * Inside the sandbox, MERGE_COMMAND joins their values and then starts the agent.
 */
#pragma once

#include "base/error.h"

/* It is followed by the options, separated by commas, and then by the agent's command. */
#define MERGE_COMMAND "--merge-options"

/* Whether the arguments give one of the options, as NAME or NAME-file, with or without "=". */
bool merged_options_among(const List *options, char *const *arguments);
/* Takes the words after MERGE_COMMAND. It returns only if it fails, with the exit status. */
int merged_options_run(char *const *words, Error *error);
