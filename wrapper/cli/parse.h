/* From the words of a command line to an Invocation. */
#pragma once

#include "wrapper/cli/commands.h"

/* Parses the words after the command's name. It erases the values of -e, so ps cannot show them. */
bool options_parse(CommandId command, char **words, Invocation *invocation, Error *error);
