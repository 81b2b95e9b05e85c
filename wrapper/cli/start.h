/* From a command line to all that a sandbox needs; shared by the commands that take START. */
#pragma once

#include "wrapper/cli/cli.h"
#include "wrapper/config/merge.h"
#include "wrapper/config/preset.h"
#include "wrapper/gate/entrance.h"
#include "wrapper/host/project.h"
#include "wrapper/host/storage.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/facts.h"
#include "wrapper/scope/session.h"
#include "wrapper/scope/site.h"

typedef enum {
    AIM_RUN,      /* the only one that may ask the user, or write */
    AIM_REPORT,   /* refuses whatever AIM_RUN would */
    AIM_EXPLAIN,  /* the current folder need not be granted */
    AIM_CHECK,    /* nor does a project file or launcher count: the flags are to become one */
    AIM_DEFAULTS, /* nor do the settings: the flags are to replace them */
} Aim;

typedef struct {
    const Invocation *invocation;
    Aim aim;
    Ledger ledger;
    Project project;
    Layers layers;
    Merged merged;
    Presets agents;
    Site site;
    Entrance entrance; /* only under the filter */
    Storage storage;
    Facts facts;
    Scope scope;
    List environment;
    List arguments;     /* the command, or the shell's */
    List session_texts; /* what the session borrows */
    Session session;
    Sandbox *sandbox; /* only for AIM_RUN: open, but not started */
} Start;

#define autostart AUTO(start_free) Start

bool start_resolve(Start *start, const Invocation *invocation, Aim aim, Error *error);
/* For AIM_RUN, with more for the command line's layer. */
bool start_resolve_with(Start *start, const Invocation *invocation, const Config *added,
                        Error *error);
/* The rules that one more grant would bring to a start that is running. */
bool start_foresee(const Start *start, const Entry *grant, Scope *fresh, Error *error);
void start_free(Start *start);
