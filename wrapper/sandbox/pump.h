/*
 * A redirected file must not reach the command itself: on Linux, /proc/self/fd/N reopens it with
 * all the user's rights, and on macOS fstat(2) fails on a hidden one. So the command gets pipes of
 * its own, and a thread for each moves the bytes.
 */
#pragma once

#include <pthread.h>

#include "base/libc.h"

enum {
    PUMP_CHUNK = 65536
};

typedef struct {
    pthread_t thread;
    int outer;        /* the caller's descriptor */
    int inner;        /* our end of the command's pipe */
    int stop[2];      /* a pipe that is closed when the sandbox has ended */
    struct stat file; /* behind `outer` */
    bool inward;
    int error;
    char bytes[PUMP_CHUNK];
} Pump;

/* Starts zeroed. */
typedef struct {
    Pump **items;
    size_t count;
} Pumps;

/* A descriptor that the sandbox may have in place of `fd`; the caller closes it. Sets errno. */
int pumps_add(Pumps *pumps, int fd);
/* Call when the sandbox is gone. Waits for the last bytes, and gives the first errno value or 0. */
int pumps_finish(Pumps *pumps);

/* Waits for `fd`. False once nobody is left to read what this pump carries, or to write it. */
bool pump_await(const Pump *pump, int fd, short events);

/* Per system: whether the command may have this file itself. */
bool pump_is_needless(const struct stat *file);
/* Per system: feeds the first part of the input. False if nothing is left to copy. */
bool pump_begin_input(Pump *pump);
