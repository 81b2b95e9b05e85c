/* The full-screen list and editor of launchers. For all else it runs scopeshelf's own commands. */
#pragma once

#include "wrapper/host/host.h"
#include "wrapper/scope/scope.h"

typedef struct {
    const Host *host;
    List terminals; /* the names of those that are installed */
    /* What a start would give with this as its launcher, or as the settings. */
    bool (*resolve)(const Host *host, const Config *layer, bool is_defaults, Scope *scope,
                    Error *error);
} Shelf;

/* `*chosen` gets the launcher to start in this window, if the user has picked one. */
bool shelf_run(const Shelf *shelf, char **chosen, Error *error);
