/* From the words of a command line to an Invocation. */
#pragma once

#include "wrapper/cli/commands.h"

/* `words` follow the command's name. Overwrites the values of -e in them, to keep those from ps. */
bool options_parse(CommandId command, char **words, Invocation *invocation, Error *error);
