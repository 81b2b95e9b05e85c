/*
 * Remembers every path that a sandbox could write, so that no later start trusts a link or a file
 * there. One JSON object a line, only ever appended to.
 */
#pragma once

#include "wrapper/host/host.h"
#include "wrapper/scope/facts.h"

typedef struct {
    char *path;  /* real */
    char *birth; /* inode and time of creation, which a renamed folder keeps; or "" */
    bool prefix; /* it stands for all names that start so */
    List kept;   /* what was protected in it */
} Record;

typedef struct {
    Record *items;
    size_t count;
} Ledger;

bool ledger_read(const Host *host, Ledger *ledger, Error *error);
/* The grants, by their present names, through which a sandbox could write the real `path`. */
List ledger_exposing(const Ledger *ledger, const char *path);
bool ledger_exposes(const Ledger *ledger, const char *path);
/* The first link on the way to a place that a sandbox could write, or NULL. */
const Link *ledger_exposed_link(const Ledger *ledger, const Place *place);

/* Whether there is one, or the place itself is exposed. The second takes any absolute path. */
bool ledger_exposes_place(const Ledger *ledger, const Place *place);
bool ledger_exposes_way(const Ledger *ledger, const char *path);
/* Appends the scope's writable grants that `ledger` lacks to the file. */
bool ledger_record(const Host *host, const Ledger *ledger, const Scope *scope, Error *error);
void ledger_free(Ledger *ledger);
