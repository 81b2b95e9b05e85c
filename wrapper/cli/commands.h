/* The table of commands, from which parsing, help and completion all work. */
#pragma once

#include "wrapper/cli/invocation.h"

typedef enum {
    COMMAND_SHELL,
    COMMAND_RUN,
    COMMAND_DRY,
    COMMAND_SCOPE,
    COMMAND_WHY,
    COMMAND_REQUEST,
    COMMAND_PS,
    COMMAND_JOIN,
    COMMAND_ALLOW,
    COMMAND_REVOKE,
    COMMAND_LOG,
    COMMAND_CHECKPOINTS,
    COMMAND_CHANGES,
    COMMAND_UNDO,
    COMMAND_NEW,
    COMMAND_EDIT,
    COMMAND_LIST,
    COMMAND_REMOVE,
    COMMAND_TRUST,
    COMMAND_ADOPT,
    COMMAND_OPEN,
    COMMAND_STARTER,
    COMMAND_LINK,
    COMMAND_CHECK,
    COMMAND_DOCTOR,
    COMMAND_COUNT
} CommandId;

enum {
    TAKES_SUBJECT = 1,
    TAKES_PATHS = 2,
    TAKES_PROGRAM = 4,
    WORKS_INSIDE = 8,
    SUBJECT_IS_OPTIONAL = 16
};

typedef struct {
    const char *name;
    const char *usage; /* untranslated, as is the summary */
    const char *summary;
    const char *example;
    int (*run)(const Invocation *invocation, Error *error); /* returns the exit status */
    size_t min_names;
    size_t max_names;
    unsigned traits;
} CommandInfo;

extern const CommandInfo commands[COMMAND_COUNT];
