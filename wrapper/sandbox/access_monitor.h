/*
 * With --watch, a thread learns of the sandbox's file calls and sends on those that may have been
 * refused. It only observes. Each system has its own access_monitor_run().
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
    int source;             /* seccomp's listener on Linux, the output of log(1) on macOS */
    int ends[2];            /* the supervisor reads DENIED messages from the first */
    pid_t log_reader;       /* on macOS, the process of log(1) */
    Scope scope;            /* the thread's own copy */
    _Atomic(Scope *) newer; /* for the thread to take over; or NULL */
} AccessMonitor;

#define ACCESS_MONITOR_NONE ((AccessMonitor){.source = -1, .ends = {-1, -1}})

/* Takes `source`. Sets errno. */
bool access_monitor_start(AccessMonitor *monitor, const Scope *scope, int source);
/* Gives the thread a copy of the scope after a live change. */
void access_monitor_update(AccessMonitor *monitor, const Scope *scope);
/* For its thread: the scope to judge the next call by. */
const Scope *access_monitor_scope(AccessMonitor *monitor);
/* Never waits: a report is lost if the socket is full. */
void access_monitor_report(const AccessMonitor *monitor, const char *program, const Denial *denial);
/* Call when `source` has ended. */
void access_monitor_finish(AccessMonitor *monitor);

/* The thread. It returns when `source` ends. */
void *access_monitor_run(void *context);
