#pragma once

#include "base/libc.h"

/* Neither ever goes back. */
int64_t clock_microseconds(void);
int64_t clock_milliseconds(void);
