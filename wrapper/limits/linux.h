/* Makes the meter of a Linux sandbox. */
#pragma once

#include "wrapper/limits/meter.h"

/* Init opens these, since they show the namespaces of whoever does. Any may be -1. */
typedef struct {
    int root;
    int oom_score; /* its own oom_score_adj */
    int segments;  /* /proc/sysvipc/shm */
} InsideFiles;

/*
 * For a sandbox whose mounts are made and whose command has not begun. Takes the `files`.
 * `folders` are the paths of its writable tmpfs mounts. NULL, with errno, if a cap cannot be held.
 */
Meter *meter_open(InsideFiles files, const List *folders, const uint64_t caps[RESOURCE_COUNT]);
