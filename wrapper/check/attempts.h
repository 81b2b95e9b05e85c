/* All attempts, in the order and under the headings that `check` prints. */
#pragma once

#include "wrapper/check/attempt.h"

typedef struct {
    const char *heading;     /* untranslated */
    const Attempt *attempts; /* ends with a NULL name */
} Area;

/* Ends with a NULL heading. */
extern const Area areas[];
