/* A cgroup v2 that holds one sandbox's caps; see the kernel's admin-guide/cgroup-v2. */
#pragma once

#include "wrapper/limits/meter.h"

typedef struct {
    char *path;
    int folder;                 /* locked for as long as the cgroup is in use */
    int entry;                  /* cgroup.procs, for the command */
    int events[RESOURCE_COUNT]; /* memory.events and pids.events */
    int notifications;          /* an epoll descriptor for those */
    uint64_t memory_high;
} Cgroup;

/* The nearest cgroup, from our own upwards, in which we may make one with both caps, or NULL. */
char *cgroup_find_parent(void);

/* NULL unless the kernel reports back every cap. A cap of 0 is none. */
Cgroup *cgroup_create(const uint64_t caps[RESOURCE_COUNT]);
/* Whether its memory is at the cap, without the caches that the kernel can drop. */
bool cgroup_is_out_of_memory(const Cgroup *cgroup);
KernelActions cgroup_actions(const Cgroup *cgroup);
/* Accepts NULL. */
void cgroup_remove(Cgroup *cgroup);
