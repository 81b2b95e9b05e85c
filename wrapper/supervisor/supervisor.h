/* One running sandbox, seen from outside: its terminal, its signals and its end. */
#pragma once

#include "base/error.h"
#include "wrapper/gate/entrance.h"
#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"

/* Every window title starts with it. */
#define SUPERVISOR_MARK "[sandbox] "

typedef struct {
    const Scope *scope;
    const Session *session;
    const List *arguments;
    const List *environment;
    const List *outside; /* scopeshelf's own environment */
    Entrance *entrance;  /* only under the filter */
    bool is_shell;
    const char *title;                 /* for the window while it runs; may be NULL */
    void (*greet)(const Scope *scope); /* called once the sandbox stands; may be NULL */
} Launch;

/* Runs the command and gives the exit status. Where that is scopeshelf's own, `error` says why. */
int supervisor_run(const Launch *launch, Error *error);
