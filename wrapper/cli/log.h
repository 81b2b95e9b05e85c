/* The log, for a reader. */
#pragma once

#include "wrapper/cli/cli.h"

/* One line of the log in words, or NULL if it is none or is not of this launcher or ID (either may
 * be NULL). */
char *log_describe(const Host *host, const char *line, const char *name, const char *id);
