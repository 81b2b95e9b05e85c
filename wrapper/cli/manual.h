/* scopeshelf(1), from the tables that the help is made of. The build saves it. */
#pragma once

#define MANUAL_COMMAND "--manual"

void manual_print(void);
