/*
 * Remembers every path that a sandbox could write, so that no later start trusts a link or a file
 * there. One JSON object a line, only ever appended to.
 */
#pragma once

#include "wrapper/host/host.h"
#include "wrapper/scope/scope.h"

typedef struct {
    List paths;
    List births; /* for each: inode and time of creation, which a renamed folder keeps; or "" */
} Ledger;

bool ledger_read(const Host *host, Ledger *ledger, Error *error);
/* Adds to `folders` each ancestor of the real `path` that is in the ledger, under whatever name. */
void ledger_recognise(const Ledger *ledger, const char *path, List *folders);
/* Appends the scope's writable grants that `ledger` lacks to the file. */
bool ledger_record(const Host *host, const Ledger *ledger, const Scope *scope, Error *error);
void ledger_free(Ledger *ledger);
