/* A failure on its way to the user: the cause, then any lines of advice. */
#pragma once

#include "base/list.h"

typedef struct {
    List lines;
} Error;

/* fail() and advise() add a line and return false, so that a caller can `return fail(...)`. */
bool fail(Error *error, const char *format, ...) PRINTF(2, 3);
#define advise fail
/* Adds each line of another program's error output. Returns false. */
bool advise_lines(Error *error, const char *text);

void error_free(Error *error);
