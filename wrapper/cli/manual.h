/* Prints the manual page scopeshelf(1) from the tables of commands and options, for the build. */
#pragma once

#define MANUAL_COMMAND "--manual"

void manual_print(void);
