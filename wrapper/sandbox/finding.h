/* One thing that this machine has or lacks, for `doctor`. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;    /* in JSON */
    const char *subject; /* untranslated: what holds if it is there */
    Error lack;          /* empty if it is; otherwise what that means, and the fix */
} Finding;

typedef struct {
    Finding *items;
    size_t count;
} Findings;

/* Adds one, and gives its `lack` to fill in. */
Error *findings_add(Findings *findings, const char *name, const char *subject);
void findings_free(Findings *findings);

/* What the back end has to say. */
void sandbox_diagnose(Findings *findings);
