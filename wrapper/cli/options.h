/* The one table of options, behind both parsing and help. */
#pragma once

#include "wrapper/cli/commands.h"

typedef struct Option Option;

struct Option {
    const char *name;
    const char *argument; /* its placeholder in help; NULL for a switch */
    unsigned commands;    /* a bit for each CommandId */
    const char *help;     /* untranslated */
    bool (*apply)(const Option *option, const char *value, Invocation *invocation, Error *error);
    Key key;           /* for options that set one, */
    const char *value; /* and the value that a switch gives it */
    size_t field;      /* for the others: an offset into Invocation */
};

/* Ends with a NULL name. */
extern const Option options[];

/* Makes the path absolute, and gives it to the option's key. */
bool option_set_path(const Option *option, const char *value, Invocation *invocation, Error *error);
