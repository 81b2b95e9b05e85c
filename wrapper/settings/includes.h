/* The files that an editor's or another tool's configuration loads, found by reading it. No I/O. */
#pragma once

#include "base/list.h"

/* How a file of this name loads others, for includes_find(); NULL if it is not known to. */
const char *includes_syntax(const char *name);
/* The paths as they are written. They may be relative, start with ~ or $NAME, or be patterns. */
List includes_find(const char *syntax, const char *text);
