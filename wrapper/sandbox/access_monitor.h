/*
 * A thread learns of the sandbox's file calls, and sends on those that have been refused. It opens
 * nothing. Each system has an access_monitor_run() for --watch; also see linux_home_monitor.h.
 */
#pragma once

#include <pthread.h>

#include "wrapper/machine/denial.h"

enum {
    ACCESS_MONITOR_MAX_REPORT_BYTES = 4096
};

/* Starts as ACCESS_MONITOR_NONE. */
typedef struct {
    pthread_t thread;
    int source;             /* seccomp's listener on Linux, the output of log(1) on macOS */
    int reports;            /* borrowed; see ipc/monitor_channel.h */
    pid_t log_reader;       /* on macOS, the process of log(1) */
    Scope scope;            /* the thread's own copy */
    _Atomic(Scope *) newer; /* for the thread to take over; or NULL */
} AccessMonitor;

#define ACCESS_MONITOR_NONE ((AccessMonitor){.source = -1})

/* Opens the socket pair of the reports unless it is open, and gives the end to send on, or -1. */
int access_monitor_open_reports(int ends[2]);
/* Takes `source`. `ends` is that pair. Sets errno. */
bool access_monitor_start(AccessMonitor *monitor, const Scope *scope, int source, int ends[2]);
/* Gives the thread a copy of the scope after a live change. */
void access_monitor_update(AccessMonitor *monitor, const Scope *scope);
/* For its thread: the scope to judge the next call by. */
const Scope *access_monitor_scope(AccessMonitor *monitor);
/* Never waits: a report is lost if the socket is full. `client` is for a held call, or -1. */
void access_monitor_report(int reports, const char *program, const Denial *denial, int client);
/* Call when `source` has ended. */
void access_monitor_finish(AccessMonitor *monitor);

/* The thread. It returns when `source` ends. */
void *access_monitor_run(void *context);
