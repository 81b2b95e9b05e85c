/* --verbose: the steps of a start, on standard error. While it is off, these print nothing. */
#pragma once

#include "base/list.h"

/* Switching it on starts the clock. */
void verbose_switch(bool on);
bool verbose_is_on(void);
/* Names the step that has just ended, with the time that it took and the time so far. */
void verbose_step(const char *step);
/* Adds a remark on the last step, unless `items` is empty. */
void verbose_list(const char *label, const List *items);
