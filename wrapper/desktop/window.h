/* Windows and dialogs on the user's desktop. They run unsandboxed, so no sandbox may have a say in
 * which program that is. */
#pragma once

#include "wrapper/machine/machine.h"

/* Runs `words` in a new window of `terminal`, or if that is NULL of the user's usual one. */
bool linux_window_open(const Machine *machine, const char *terminal, const List *words,
                       Error *error);
bool macos_window_open(const Machine *machine, const char *terminal, const List *words,
                       Error *error);
bool window_open_in_tmux(const Machine *machine, const List *words, Error *error);
/* In the user's browser. */
bool window_open_url(const Machine *machine, const char *url, Error *error);
/* Starts a program by its path, and waits a second for it to fail. */
bool window_start(const Machine *machine, const List *command, Error *error);

/* False, with the reason, if a sandbox could have written the terminal at this path. */
bool window_may_use(const Machine *machine, const char *terminal, Error *error);

/* The names of the installed terminals that a window can be opened in. */
List linux_terminals(const Machine *machine);
List macos_terminals(const Machine *machine);
/* Shows a folder dialog, and returns the chosen path or NULL. */
char *macos_choose_folder(const Machine *machine, const char *prompt, Error *error);
