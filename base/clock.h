#pragma once

#include <stdint.h>

/* Never goes back. */
int64_t clock_milliseconds(void);
