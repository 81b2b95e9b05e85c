/* Parses the trace that a shell prints with -x, or fish with fish_trace. No I/O. */
#pragma once

#include "base/list.h"

/* Adds the absolute paths that are sourced to both lists, and those only tested for to `sought`. */
void trace_read(const char *text, List *loaded, List *sought);
