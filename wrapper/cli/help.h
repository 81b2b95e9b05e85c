/* Help, made from the tables of commands and options. */
#pragma once

#include "wrapper/cli/cli.h"

void help_print_overview(void);
void help_print_command(CommandId command);
