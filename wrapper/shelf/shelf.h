/* The full-screen list and editor of launchers. For all else it runs scopeshelf's own commands. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/scope.h"

typedef struct {
    const Machine *machine;
    List terminals; /* the names of those that are installed */
} Shelf;

/* `*chosen` gets the launcher to start in this window, if the user has picked one. */
bool shelf_run(const Shelf *shelf, char **chosen, Error *error);
