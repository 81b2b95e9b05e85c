/* The commands, and the parsed command line that they work from. */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/host/host.h"

typedef enum {
    COMMAND_SHELL,
    COMMAND_RUN,
    COMMAND_DRY,
    COMMAND_SCOPE,
    COMMAND_COUNT
} CommandId;

typedef struct {
    const Host *host;
    Config layer; /* what the flags and paths set */
    List names;   /* the arguments that are no paths */
    List program; /* what follows "--" */
    const char *backend;
    const char *json; /* switches are NULL when off */
    const char *quiet;
    const char *help;
} Invocation;

typedef struct {
    const char *name;
    const char *usage; /* untranslated, as is the summary */
    const char *summary;
    const char *example;
    size_t most_names;
    bool takes_paths;
    int (*run)(const Invocation *invocation, Error *error); /* gives the exit status */
} CommandInfo;

extern const CommandInfo commands[COMMAND_COUNT];

int command_shell(const Invocation *invocation, Error *error);
int command_run(const Invocation *invocation, Error *error);
int command_dry(const Invocation *invocation, Error *error);
int command_scope(const Invocation *invocation, Error *error);
