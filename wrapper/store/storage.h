/* Where a shell's history and caches are kept: per launcher, or else per workspace. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/scope.h"

typedef struct {
    char *history;
    char *cache;
    char *private_data; /* see private_data.h */
    char *git;          /* real: the copies of configuration and hooks; see git/copies.h */
    char *log;
    char *socket; /* of this process, as a supervisor */
} Storage;

/* Needs only the scope's launcher, starting folder and read-only mode. Creates nothing. */
Storage storage_for(const Machine *machine, const Scope *scope);
bool storage_exists(const Machine *machine, const char *launcher);
/* Removes a launcher's history, caches and private data. */
bool storage_remove(const Machine *machine, const char *launcher, Error *error);
/* The real stores of git's copies that exist: a launcher's, or all if that is NULL. */
List storage_git_stores(const Machine *machine, const char *launcher);
/* The folder of the running sandboxes' sockets. The caller frees it. */
char *storage_running_folder(const Machine *machine);
/*
 * Creates the missing folders that have rules: history, cache, and those that the sandbox could
 * otherwise create unprotected.
 */
bool storage_create(const Scope *scope, Error *error);
void storage_free(Storage *storage);
