/* Carries out what the user allows, revokes and saves while the sandbox runs. */
#pragma once

#include "wrapper/policy/policy.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/supervisor/changes.h"
#include "wrapper/supervisor/gate_process.h"

typedef struct Grants Grants;

enum {
    GRANTS_ALLOW = 1,
    GRANTS_REVOKE = 2,
    GRANTS_SAVE = 4,    /* in the launcher */
    GRANTS_BY_CARD = 8, /* `checked` is the file that the user was asked about */
    GRANTS_BLOCK = 16,  /* a new match of `pattern`; without one, a socket */
};

enum {
    GRANTS_LEASE_MINUTES = 5 /* for a port that is published by a card */
};

typedef struct {
    unsigned actions;
    Config entries; /* hosts, or one real path, port or feature; any paths if they are only saved */
    FileId checked;
    const char *pattern;
    bool *was_refused; /* if not NULL, set when the back end fails to apply a path */
} GrantOrder;

/* `gate` is NULL without the filter. */
Grants *grants_new(Ending *ending, Policy *policy, Sandbox *sandbox, GateProcess *gate,
                   Changes *changes);
/* Calls `done`, perhaps at once, with an error that is empty on success. Copies the order. */
void grants_change(Grants *grants, const GrantOrder *order,
                   void (*done)(void *context, const Error *error), void *context);
/* Has `on_path_allowed` called after each new grant of a path. */
void grants_follow(Grants *grants, void (*on_path_allowed)(void *context), void *context);
/* Waits until the sandbox's mounts are no longer being changed, and refuses further changes. */
void grants_close(Grants *grants);
/* Waits until every order is done. */
void grants_free(Grants *grants);
