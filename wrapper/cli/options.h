/* The table of options, from which parsing, help and completion all work. */
#pragma once

#include "wrapper/cli/commands.h"

typedef struct Option Option;

struct Option {
    const char *name;
    const char *argument; /* its placeholder in help; NULL for a switch */
    unsigned commands;    /* a bit for each CommandId */
    const char *help;     /* untranslated */
    bool (*apply)(const Option *option, const char *value, Invocation *invocation, Error *error);
    Key key;           /* the setting that the option changes, if any */
    const char *value; /* what a switch sets `key` to; NULL for "true" */
    size_t field;      /* for an option without a key: its offset in Invocation */
};

/* Ends with a NULL name. */
extern const Option options[];

/* Makes the path absolute, and gives it to the option's key. */
bool option_set_path(const Option *option, const char *value, Invocation *invocation, Error *error);
