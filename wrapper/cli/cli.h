/* The commands, and the parsed command line that they work from. */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/host/host.h"

typedef enum {
    COMMAND_SHELL,
    COMMAND_RUN,
    COMMAND_DRY,
    COMMAND_SCOPE,
    COMMAND_WHY,
    COMMAND_REQUEST,
    COMMAND_PS,
    COMMAND_ALLOW,
    COMMAND_REVOKE,
    COMMAND_LOG,
    COMMAND_NEW,
    COMMAND_EDIT,
    COMMAND_LIST,
    COMMAND_REMOVE,
    COMMAND_TRUST,
    COMMAND_OPEN,
    COMMAND_STARTER,
    COMMAND_LINK,
    COMMAND_CHECK,
    COMMAND_DOCTOR,
    COMMAND_COUNT
} CommandId;

typedef struct {
    const Host *host;
    Config layer;        /* what the flags and paths set */
    List names;          /* the arguments that are no paths */
    List program;        /* what follows "--" */
    const char *subject; /* a path or a host */
    const char *backend;
    const char *language;
    const char *id;
    const char *json; /* switches are NULL when off */
    const char *quiet;
    const char *help;
    const char *presets;
    const char *history;
    const char *follow;
    const char *here;
    const char *hold;
    const char *dock;
    const char *iterm;
    const char *desktop;
    const char *remove;
} Invocation;

enum {
    TAKES_SUBJECT = 1,
    TAKES_PATHS = 2,
    TAKES_PROGRAM = 4,
    WORKS_INSIDE = 8
};

typedef struct {
    const char *name;
    const char *usage; /* untranslated, as is the summary */
    const char *summary;
    const char *example;
    int (*run)(const Invocation *invocation, Error *error); /* gives the exit status */
    size_t least_names;
    size_t most_names;
    unsigned traits;
} CommandInfo;

extern const CommandInfo commands[COMMAND_COUNT];

int command_shell(const Invocation *invocation, Error *error);
int command_run(const Invocation *invocation, Error *error);
int command_dry(const Invocation *invocation, Error *error);
int command_scope(const Invocation *invocation, Error *error);
int command_why(const Invocation *invocation, Error *error);
int command_request(const Invocation *invocation, Error *error);
int command_ps(const Invocation *invocation, Error *error);
int command_allow(const Invocation *invocation, Error *error);
int command_revoke(const Invocation *invocation, Error *error);
int command_log(const Invocation *invocation, Error *error);
int command_new(const Invocation *invocation, Error *error);
int command_edit(const Invocation *invocation, Error *error);
int command_list(const Invocation *invocation, Error *error);
int command_remove(const Invocation *invocation, Error *error);
int command_trust(const Invocation *invocation, Error *error);
int command_open(const Invocation *invocation, Error *error);
int command_starter(const Invocation *invocation, Error *error);
int command_link(const Invocation *invocation, Error *error);
int command_check(const Invocation *invocation, Error *error);
int command_doctor(const Invocation *invocation, Error *error);
