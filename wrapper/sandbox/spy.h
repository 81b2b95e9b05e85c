/*
 * With --watch, a thread learns of the sandbox's file calls and sends on those that may have been
 * refused. It only observes. linux_spy.c and darwin_spy.c have their own ways.
 */
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include "wrapper/scope/scope.h"

enum {
    SPY_LONGEST_REPORT = 2048
};

/* Starts as SPY_NONE. */
typedef struct {
    pthread_t thread;
    int source;
    int ends[2]; /* the supervisor reads DENIED messages from the first */
    pid_t helper;
    Scope scope; /* a copy, as the supervisor's changes */
} Spy;

#define SPY_NONE ((Spy){.source = -1, .ends = {-1, -1}})

/* Takes `source`. Sets errno. */
bool spy_start(Spy *spy, const Scope *scope, int source);
bool spy_suspects(const Spy *spy, const char *path, bool writes);
/* Never waits: what the supervisor has no room for is lost. */
void spy_report(const Spy *spy, const char *program, const char *path, bool writes);
/* Call when `source` has ended. */
void spy_finish(Spy *spy);

/* `source` is seccomp's listener on Linux, and the output of log(1) on macOS. */
void *spy_run(void *context);
