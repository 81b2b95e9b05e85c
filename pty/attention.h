/* The sequences that draw the user to a window in the background. No I/O. */
#pragma once

#include "base/list.h"

/* A title, and with `notifies` also the bell and a desktop notification. The caller frees it. */
char *attention_begin(const List *environment, const char *text, bool notifies);
/* Puts the title back. */
const char *attention_end(const List *environment);
