/* The sandboxes that are running now, as seen from outside. */
#pragma once

#include <time.h>

#include "wrapper/machine/machine.h"
#include "wrapper/scope/scope.h"

typedef struct {
    char *id;
    time_t started;
    bool answers; /* otherwise it is stopped, and `scope` is empty */
    Scope scope;
} Running;

typedef struct {
    Running *items;
    size_t count;
} Runnings;

Runnings running_list(const Machine *machine);
void running_free(Runnings *all);
/* What has been allowed since it started, as `revoke` takes it. */
List running_live_grants(const Running *running);
/* `verb` is "allow" or "revoke". A path is real, and may end in ":ro". */
bool running_change(const Machine *machine, const char *id, const char *verb, const char *what,
                    Error *error);
