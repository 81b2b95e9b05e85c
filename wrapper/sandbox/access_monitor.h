/*
 * With --watch, a thread learns of the sandbox's file calls and sends on those that may have been
 * refused. It only observes. linux_spy.c and darwin_spy.c have their own ways.
 */
#pragma once

#include <pthread.h>

#include "wrapper/machine/denial.h"

enum {
    ACCESS_MONITOR_MAX_REPORT_BYTES = 2048
};

/* Starts as ACCESS_MONITOR_NONE. */
typedef struct {
    pthread_t thread;
    int source;
    int ends[2]; /* the supervisor reads DENIED messages from the first */
    pid_t helper;
    Scope scope;            /* the thread's own copy */
    _Atomic(Scope *) newer; /* for the thread to take over; or NULL */
} AccessMonitor;

#define ACCESS_MONITOR_NONE ((AccessMonitor){.source = -1, .ends = {-1, -1}})

/* Takes `source`. Sets errno. */
bool access_monitor_start(AccessMonitor *monitor, const Scope *scope, int source);
/* After a live change. */
void access_monitor_update(AccessMonitor *monitor, const Scope *scope);
/* For its thread: the scope to judge the next call by. */
const Scope *access_monitor_scope(AccessMonitor *monitor);
/* Never waits: what the supervisor has no room for is lost. */
void access_monitor_report(const AccessMonitor *monitor, const char *program, const Denial *denial);
/* Call when `source` has ended. */
void access_monitor_finish(AccessMonitor *monitor);

/* `source` is seccomp's listener on Linux, and the output of log(1) on macOS. */
void *access_monitor_run(void *context);
