/* What the sandbox has been refused: told once, logged once, and summed up at the end. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/scope.h"
#include "wrapper/supervisor/reporter.h"

typedef struct Refusals Refusals;

typedef struct {
    char *path; /* real */
    char *program;
    bool writes;
    char *grant; /* the path that would have to be granted; this and the next may be NULL */
    char *hint;  /* the arguments that would allow it */
    bool may_rerun;
} RefusedPath;

Refusals *refusals_new(const Machine *machine, Reporter *reporter);
/* For the summary. False if it is there already, or if there are many like it. */
bool refusals_add_path(Refusals *refusals, const RefusedPath *refused);
/* Takes `line`, and tells it unless there have been too many. */
void refusals_tell(Refusals *refusals, char *line);
void refusals_add_host(Refusals *refusals, const Target *target, HostOutcome outcome, bool by_user);
/* For an allowed name that was looked up, and never connected to. */
void refusals_hint_at_port(Refusals *refusals, const Target *target);
void refusals_add_sequence(Refusals *refusals, Hazard hazard);
/* The settings that would allow them, and for each the arguments that make that setting. */
void refusals_list_grants(Refusals *refusals, Config *grants, List *arguments);
void refusals_sum_up(Refusals *refusals);
void refusals_free(Refusals *refusals);
