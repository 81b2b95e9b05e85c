/* Looks up everything on this machine that a Scope depends on. Writes nothing and runs nothing. */
#pragma once

#include "wrapper/host/host.h"
#include "wrapper/host/ledger.h"
#include "wrapper/host/storage.h"
#include "wrapper/scope/facts.h"
#include "wrapper/scope/site.h"

typedef struct {
    const Host *host;
    const Ledger *ledger;
    const Site *site;
    const Config *config;
    const Storage *storage;
    const char *shell;
    const char *workspace;   /* absolute; NULL if there is none */
    const char *folder;      /* where the command starts */
    const List *environment; /* of the command, less what the project file sets */
    bool review;
} Survey;

bool survey_run(const Survey *survey, Facts *facts, Error *error);

/*
 * The absolute path that a user's entry names. A relative one starts in the project file's folder,
 * or else in `folder`, which may be NULL.
 */
char *survey_path(const Host *host, const Entry *entry, const char *folder, Error *error);
