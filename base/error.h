/* A failure on its way to the user: the cause, then any lines of advice. */
#pragma once

#include "base/list.h"

typedef struct {
    List lines;
} Error;

/* Both add a line and return false, so that `return fail(...)` reads as it should. */
bool fail(Error *error, const char *format, ...) PRINTF(2, 3);
#define advise fail
/* Adds each line of another program's complaint. */
bool advise_lines(Error *error, const char *text);

void error_free(Error *error);
