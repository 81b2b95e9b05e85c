/* `scopeshelf --probe VERB ...`: the system calls that attempts need and a shell cannot make. */
#pragma once

#define PROBE_COMMAND "--probe"

/* Returns 0 if the probe worked, 1 if it failed, and 126 or 127 if it could not be tried. */
int probe_main(char **words);
