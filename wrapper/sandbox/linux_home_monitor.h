/* Reports what the sandbox misses in the hidden home, and holds a call while the user is asked. */
#pragma once

#include "wrapper/sandbox/access_monitor.h"

typedef struct {
    int device;  /* /dev/fuse */
    int reports; /* see ipc/monitor_channel.h for both */
    int updates;
    const char *root; /* where the file system is mounted */
    pid_t guard;
    const Scope *scope; /* at the start */
} HomeMonitor;

/* Returns when `updates` or the file system has ended. */
void home_monitor_run(const HomeMonitor *home);
