/* From the layers to the caps on a sandbox's memory and processes. */
#pragma once

#include "wrapper/config/config.h"

typedef struct {
    uint64_t memory; /* in bytes; 0 for no cap, here and below */
    uint64_t processes;
    Origin memory_origin;
    Origin processes_origin;
    bool polled; /* no cgroup enforces them, so they can be passed for a moment */
} Caps;

/* The user's last layer decides. The project file and the managed policy can only lower that. */
Caps caps_resolve(const Config *config);
