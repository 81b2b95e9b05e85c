/* One running sandbox, seen from outside: its terminal, its signals, its cards and its end. */
#pragma once

#include "wrapper/policy/policy.h"
#include "wrapper/sandbox/sandbox.h"

/*
 * Takes the open `sandbox`, runs the policy's command in it and gives the exit status. Where that
 * is scopeshelf's own, `error` says why. `greet` is called once the sandbox stands, and may be
 * NULL. `restart` receives the grants that the user wants to start again with.
 */
int supervisor_run(Policy *policy, Sandbox *sandbox, void (*greet)(const Scope *scope),
                   Config *restart, Error *error);
