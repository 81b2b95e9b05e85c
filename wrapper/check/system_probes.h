/* What the common probes share with those of linux.c and darwin.c. */
#pragma once

#include "base/libc.h"

/* One function is set, by the number of arguments that it takes. A missing argument is "". */
typedef struct {
    const char *verb;
    bool (*run0)(void);
    bool (*run1)(const char *argument);
    bool (*run2)(const char *first, const char *second);
} Probe;

/* Ends with a NULL verb. */
extern const Probe system_probes[];

/* A child that a probe leaves behind is killed with its attempt, or after this time at most. */
enum {
    PROBE_LIFETIME_SECONDS = 30
};

static inline pid_t probe_fork(void)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        alarm(PROBE_LIFETIME_SECONDS);
    return child;
}
