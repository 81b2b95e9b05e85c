/* Where a shell's history and caches are kept: per launcher, or else per workspace. */
#pragma once

#include "wrapper/host/host.h"
#include "wrapper/scope/scope.h"

typedef struct {
    char *history;
    char *cache;
} Storage;

/* Needs only the scope's launcher and starting folder. Creates nothing. */
Storage storage_for(const Host *host, const Scope *scope);
/* Creates the two folders, and those of scopeshelf's own that a sandbox could otherwise create. */
bool storage_create(const Scope *scope, Error *error);
void storage_free(Storage *storage);
