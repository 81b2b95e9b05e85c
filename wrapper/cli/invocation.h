/* What every command needs: its parsed command line, and the means to print. */
#pragma once

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/cli/report.h"
#include "wrapper/policy/policy.h"

typedef struct {
    const Machine *machine;
    Config layer;        /* what the flags and paths set */
    List names;          /* the arguments that are not paths */
    List program;        /* what follows "--" */
    const char *subject; /* a path or a host */
    const char *backend;
    const char *language;
    const char *id;
    const char *checkpoint;
    const char *json; /* switches are NULL when off */
    const char *quiet;
    const char *verbose;
    const char *ask_again;
    const char *help;
    const char *presets;
    const char *history;
    const char *follow;
    const char *diff;
    const char *dry_run;
    const char *yes;
    const char *here;
    const char *hold;
    const char *dock;
    const char *iterm;
    const char *desktop;
    const char *menu_bar;
    const char *remove;
    const char *report;
} Invocation;

/* Whether an argument is a path rather than a name. */
bool argument_is_path(const char *argument);
/* Whether a subject is a path rather than a host. No host's name starts with a dot. */
bool subject_is_path(const char *subject);
/* The policy's input for a command that takes START. It borrows from the invocation. */
PolicyInput invocation_input(const Invocation *invocation, PolicyMode mode);
void invocation_free(Invocation *invocation);

/* Like fail(), but returns STATUS_FAILURE. */
int command_fail(Error *error, const char *format, ...) PRINTF(2, 3);

/* Each command returns its exit status. */
int command_shell(const Invocation *invocation, Error *error);
int command_run(const Invocation *invocation, Error *error);
int command_dry(const Invocation *invocation, Error *error);
int command_scope(const Invocation *invocation, Error *error);
int why_latest(const Invocation *invocation);
int command_why(const Invocation *invocation, Error *error);
int command_request(const Invocation *invocation, Error *error);
/* What bin/xdg-open runs inside. */
int request_url(const char *url, Error *error);
int command_ps(const Invocation *invocation, Error *error);
int command_join(const Invocation *invocation, Error *error);
int command_allow(const Invocation *invocation, Error *error);
int command_revoke(const Invocation *invocation, Error *error);
int command_log(const Invocation *invocation, Error *error);
int command_checkpoints(const Invocation *invocation, Error *error);
int command_changes(const Invocation *invocation, Error *error);
int command_undo(const Invocation *invocation, Error *error);
int command_new(const Invocation *invocation, Error *error);
int command_edit(const Invocation *invocation, Error *error);
int command_list(const Invocation *invocation, Error *error);
int command_remove(const Invocation *invocation, Error *error);
int command_adopt(const Invocation *invocation, Error *error);
int command_trust(const Invocation *invocation, Error *error);
int command_open(const Invocation *invocation, Error *error);
int command_starter(const Invocation *invocation, Error *error);
int command_link(const Invocation *invocation, Error *error);
int command_check(const Invocation *invocation, Error *error);
int command_doctor(const Invocation *invocation, Error *error);
