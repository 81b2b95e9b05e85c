/* What a shell's startup files load, found by reading them: no shell runs outside the sandbox. */
#pragma once

#include "base/list.h"
#include "shellrc/family.h"

typedef struct {
    /* Existing startup files, what they load, and zsh's function folders, in the order read. */
    List files;
    /*
     * What the shell must see. The folder of a framework, which loads its files in ways that cannot
     * be followed, stands for all of them. It also holds what plugin managers and prompts read.
     */
    List needed;
    List named_by;         /* for each of `needed`, the file that names it; "" if the shell does */
    bool starts_ssh_agent; /* such lines keep the agent's address in ~/.ssh */
    List histories;        /* every value given to HISTFILE */
    char *zdotdir;         /* ZDOTDIR, if a file sets it, */
    char *zdotdir_source;  /* and which file that is */
} Loads;

/* `environment` is what the shell will start with. Only files within HOME are followed further. */
Loads loads_find(ShellFamily family, const List *environment, bool login);
void loads_free(Loads *loads);
