/*
 * On Linux, /proc/self/fd/N reopens a descriptor with whatever rights the user has: `< note` could
 * be overwritten, and the pipe that feeds `curl | sh` written to. So the command gets pipes of its
 * own, and a thread for each moves the bytes.
 */
#pragma once

#include <stddef.h>

typedef struct Pump Pump;

/* Starts zeroed. */
typedef struct {
    Pump **items;
    size_t count;
} Pumps;

/* A descriptor that the sandbox may have in place of `fd`; the caller closes it. Sets errno. */
int pumps_stand_in(Pumps *pumps, int fd);
/* Call when the sandbox is gone. Waits for the last bytes, and gives the first errno value or 0. */
int pumps_finish(Pumps *pumps);
