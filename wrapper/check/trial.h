/* Runs attempts in throwaway homes, and touches nothing else. */
#pragma once

#include "base/error.h"
#include "wrapper/check/attempts.h"
#include "wrapper/machine/machine.h"

typedef enum {
    RESULT_HELD,
    RESULT_OPEN,
    RESULT_SKIPPED
} TrialResult;

typedef struct {
    const char *binary;
    char *folder;
    unsigned count;
    unsigned unfinished; /* attempts that worked outside, but could not be made inside */
} Trials;

/* A signal that would end scopeshelf is held back until trials_end() has removed the homes. */
bool trials_begin(Trials *trials, const Machine *machine, Error *error);
bool trials_interrupted(void);
void trials_end(Trials *trials);

/* Whether `run` with these options starts at all. If not, `error` has what it said. */
bool trial_starts(Trials *trials, const char *options, Error *error);
/* Runs the attempt outside, where it must work, and then inside. `reason` explains a skip. */
TrialResult trial_run(Trials *trials, const Attempt *attempt, Error *reason);
