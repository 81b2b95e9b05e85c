/* A wrapper script that comes before the real program on PATH. */
#pragma once

#include "base/list.h"

typedef struct {
    const char *program;
    const char *hint;  /* printed first, unless the version is asked for; may be NULL */
    const char *first; /* shell code that comes before all else; may be NULL */
    List runner;       /* the command that starts the real program, if the script does not */
    List arguments;    /* put before the user's */
    List options;      /* likewise, unless those begin with a subcommand */
} Wrapper;

char *wrapper_script(const Wrapper *wrapper);
void wrapper_free(Wrapper *wrapper);
