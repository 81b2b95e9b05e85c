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
    /* These may be NULL. */
    char *command;
    char *program; /* in the foreground */
    char *terminal;
    char *card; /* the subject of one that waits */
} Running;

typedef struct {
    Running *items;
    size_t count;
} RunningList;

RunningList running_list(const Machine *machine);
void running_free(RunningList *all);
/* The paths and hosts that were allowed since its start, spelled as `revoke` takes them. */
List running_live_grants(const Running *running);
/* The one sandbox with this ID or name. If `wanted` is NULL, only one may be running. */
const Running *running_pick(const RunningList *all, const char *wanted, Error *error);
/* Its ID. */
char *running_choose(const Machine *machine, const char *wanted, Error *error);
/* A channel to its init, or -1. */
int running_join(const Machine *machine, const char *id);
/* The real path to allow or revoke. Refuses a link on the way that a sandbox could have written. */
char *running_resolve_path(const Machine *machine, const char *path, Error *error);
/* `verb` is "allow" or "revoke". A path is real, and may end in ":ro". */
bool running_change(const Machine *machine, const char *id, const char *verb, const char *what,
                    Error *error);
