/*
 * Files of JSON lines that are appended to. A crash can leave a line cut short or filled with NUL
 * bytes, and that must cost no other line.
 */
#pragma once

#include "base/list.h"

/* The lines in these bytes. A NUL ends a line too. */
List journal_split(const char *bytes, size_t length);
/* Appends whole lines, on a new line. `fd` must be locked, and open for reading too. Sets errno. */
bool journal_append(int fd, const char *lines);
