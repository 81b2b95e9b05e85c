#pragma once

#include "base/libc.h"

/* Monotonic time, from an arbitrary start. */
int64_t clock_microseconds(void);
int64_t clock_milliseconds(void);
