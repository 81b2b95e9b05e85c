/* What a shell prints with -x, or fish with fish_trace. No I/O. */
#pragma once

#include "base/list.h"

/* Adds the absolute paths that it loads; and to `sought` those and the ones that it tests for. */
void trace_read(const char *text, List *loaded, List *sought);
