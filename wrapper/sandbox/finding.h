/* One thing that this machine has or lacks, for `doctor`. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;    /* in JSON */
    const char *subject; /* untranslated: a sentence that is true if the machine has it */
    Error lack;          /* empty if the machine has it; otherwise the effect, and the fix */
    const char *program; /* interned: the one that was run, in place of a subject */
    List denied;         /* what that program was refused */
} Finding;

typedef struct {
    Finding *items;
    size_t count;
} Findings;

/* Adds a finding, and gives its `lack` to fill in. */
Error *findings_add(Findings *findings, const char *name, const char *subject);
void findings_free(Findings *findings);

/* Adds the back end's own findings. */
void sandbox_diagnose(Findings *findings);
/* Adds what a bug report needs to know of the back end, as NAME=VALUE. */
void sandbox_add_facts(List *facts);
