/* What a shell's startup files load, found by reading them: no shell runs outside the sandbox. */
#pragma once

#include "base/list.h"
#include "shellrc/family.h"

typedef struct {
    List files;           /* existing startup files, what they load, and zsh's function folders */
    List histories;       /* every value given to HISTFILE */
    char *zdotdir;        /* ZDOTDIR, if a file sets it, */
    char *zdotdir_source; /* and which file that is */
} Loads;

/* `environment` is what the shell will start with. Only files within HOME are followed further. */
Loads loads_find(ShellFamily family, const List *environment, bool login);
void loads_free(Loads *loads);
