/* Makes the meter of a macOS sandbox. */
#pragma once

#include "wrapper/limits/meter.h"

/* `temp` and `session` are the sandbox's own two folders. */
Meter *meter_open_session(pid_t init, const char *temp, const char *session);
