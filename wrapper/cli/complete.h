/* Completion for all shells; see integrations/completions. */
#pragma once

#define COMPLETE_COMMAND "--complete"

/* Prints what may follow `words`, one to a line. Returns 1 if a path may follow too. */
int complete_main(char *const *words);
