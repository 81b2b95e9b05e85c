/* Terminal emulators, and how each is told to run a command in a new window. No I/O. */
#pragma once

#include "base/list.h"
#include "integrations/applescript.h"

typedef enum {
    ON_MACOS_UNKNOWN,
    ON_MACOS_BRIDGED,     /* the command is typed */
    ON_MACOS_WORDS,       /* the command's words follow the flags */
    ON_MACOS_ONE_COMMAND, /* the command is one word, or Ghostty offers to open its files */
} OnMacos;

typedef struct {
    const char *name;        /* its program on Linux, in lower case */
    const char *flags[3];    /* what comes before the command; ends with NULL */
    const char *desktop;     /* the $XDG_CURRENT_DESKTOP whose own terminal it is */
    const char *application; /* its name on macOS */
    OnMacos on_macos;
    Bridge bridge;
} Emulator;

/* In the order of preference. Ends with a NULL name. */
extern const Emulator emulators[];

/* Finds one by name, path or $TERM_PROGRAM: "kitty", "/Applications/iTerm.app". NULL if none. */
const Emulator *emulator_find(const char *name);

/* Runs `words` through the user's login shell: an application's PATH has only the system's folders.
 */
List emulator_login_command(const List *words);
/* The command for a window of the Linux `program` that runs `words`, and then a plain shell. */
List emulator_linux_command(const char *program, const List *words);
/* Likewise on macOS, where `application` is a name or the path of a bundle. */
List emulator_macos_command(const Emulator *emulator, const char *application, const List *words);
