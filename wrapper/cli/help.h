/* Help, made from the tables of commands and options. */
#pragma once

#include "wrapper/cli/commands.h"

void help_print_overview(void);
void help_print_command(CommandId command);
