/* One running sandbox, seen from outside: its terminal, its signals, its questions and its end. */
#pragma once

#include "base/error.h"
#include "wrapper/gate/entrance.h"
#include "wrapper/host/host.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"

/* Every window title starts with it. */
#define SUPERVISOR_MARK "[sandbox] "

/* What only the command that has resolved the start can do for a running sandbox. */
typedef struct {
    /* Builds the scope that the start would have now with one more grant. Writes nothing. */
    bool (*foresee)(void *context, const Entry *grant, Scope *fresh, Error *error);
    /* The flag that would open a path which a feature or preset must; or NULL. */
    char *(*flag_for)(void *context, const char *path);
    void *context;
} Advisor;

typedef struct {
    const Host *host;
    Scope *scope; /* changes with what the user allows and revokes */
    const Session *session;
    const List *arguments;
    const List *environment;
    Entrance *entrance; /* only under the filter */
    const char *log;
    bool is_shell;
    const char *title;                 /* for the window while it runs; may be NULL */
    void (*greet)(const Scope *scope); /* called once the sandbox stands; may be NULL */
    Advisor advisor;
    Config *again; /* receives what the user wants to start again with */
} Launch;

/*
 * Takes the open `sandbox`, runs the command in it and gives the exit status. Where that is
 * scopeshelf's own, `error` says why.
 */
int supervisor_run(const Launch *launch, Sandbox *sandbox, Error *error);
