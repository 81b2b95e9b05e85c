/* Running one of macOS's own programs, by its full path. */
#pragma once

#include "wrapper/machine/machine.h"

/* Returns the command's output. If it fails, returns NULL and sets `*error_text`. */
char *apple_tool_run(const Machine *machine, const List *command, char **error_text);
/* Likewise without the output, and with the cause in `error`. */
bool apple_tool_call(const Machine *machine, const List *command, Error *error);
