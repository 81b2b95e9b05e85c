/* `scopeshelf --probe VERB ...`: the system calls that attempts need and a shell cannot make. */
#pragma once

#include "base/libc.h"

#define PROBE_COMMAND "--probe"

typedef struct {
    const char *verb;
    bool (*run)(const char *first, const char *second); /* a missing argument is "" */
} Probe;

/* Those of linux.c or darwin.c. Ends with a NULL verb. */
extern const Probe system_probes[];

/* Status 0 if it has worked, 1 if it has failed, and 126 or 127 if it could not be tried. */
int probe_main(char **words);

/* A child that is left behind is killed with its attempt, and at the latest after this. */
enum {
    PROBE_LIFETIME_SECONDS = 30
};
/* Leaves a child that keeps what this process has open. */
bool probe_leave_child(void);
