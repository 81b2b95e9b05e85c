/* Windows and dialogs on the user's desktop. They run unsandboxed, so PATH is never searched. */
#pragma once

#include "wrapper/machine/machine.h"

/* Runs `words` in a new window of `terminal`, or if that is NULL of the user's usual one. */
bool linux_window_open(const Machine *machine, const char *terminal, const List *words,
                       Error *error);
bool macos_window_open(const Machine *machine, const char *terminal, const List *words,
                       Error *error);

/* False, with the reason, if a sandbox could have written the terminal at this path. */
bool window_may_use(const Machine *machine, const char *terminal, Error *error);

/* The names of the installed terminals that a window can be opened in. */
List linux_terminals(const Machine *machine);
List macos_terminals(const Machine *machine);
/* Shows a folder dialog, and returns the chosen path or NULL. */
char *macos_choose_folder(const Machine *machine, const char *prompt, Error *error);
