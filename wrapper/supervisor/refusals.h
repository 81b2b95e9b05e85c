/* What the sandbox has been refused: told once, logged once, and summed up at the end. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/scope.h"
#include "wrapper/supervisor/reporter.h"

typedef struct Refusals Refusals;

/* `monitor` is the socket of sandbox_denials(). */
Refusals *refusals_new(struct event_base *loop, const Machine *machine, int monitor,
                       Reporter *reporter);
void refusals_add_host(Refusals *refusals, const Target *target, HostOutcome outcome, bool by_user);
/* For an allowed name that was looked up, and never connected to. */
void refusals_hint_at_port(Refusals *refusals, const Target *target);
void refusals_add_sequence(Refusals *refusals, Hazard hazard);
/* The settings that would allow them, and for each the arguments that make that setting. */
void refusals_list_grants(Refusals *refusals, Config *grants, List *arguments);
void refusals_sum_up(Refusals *refusals);
void refusals_free(Refusals *refusals);
