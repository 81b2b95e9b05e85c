/*
 * Remembers every path that a sandbox could write, so that no later start trusts a link or a file
 * there. One JSON string a line, only ever appended to.
 */
#pragma once

#include "wrapper/host/host.h"
#include "wrapper/scope/scope.h"

bool ledger_read(const Host *host, List *paths, Error *error);
/* Adds the scope's writable grants, other than the `known` ones. */
bool ledger_record(const Host *host, const Scope *scope, const List *known, Error *error);
