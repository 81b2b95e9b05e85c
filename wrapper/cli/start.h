/* From a command line to everything that a sandbox needs; shared by the commands that take START.
 */
#pragma once

#include "wrapper/cli/cli.h"
#include "wrapper/host/ledger.h"
#include "wrapper/host/storage.h"
#include "wrapper/scope/facts.h"
#include "wrapper/scope/session.h"
#include "wrapper/scope/site.h"

typedef struct {
    const Invocation *invocation;
    Config config;
    Ledger ledger;
    Site site;
    Storage storage;
    Facts facts;
    Scope scope;
    List environment;
    List arguments; /* the command, or the shell's */
    char *scope_text;
    Session session;
} Start;

#define autostart AUTO(start_free) Start

/* Writes nothing and starts nothing. With `may_ask`, it can put a question to the user. */
bool start_resolve(Start *start, const Invocation *invocation, bool may_ask, Error *error);
/* Runs what was resolved, and gives the exit status. */
int start_run(const Start *start, Error *error);
void start_free(Start *start);
/* False, with the reason, inside a sandbox. */
bool start_is_possible(Error *error);
