/*
 * What each system does for the limits: it lists a sandbox's processes, weighs and signals them.
 * The back end makes the meter; see linux.h and darwin.h.
 */
#pragma once

#include "base/list.h"
#include "wrapper/limits/members.h"

typedef struct Meter Meter;

/* How often the kernel has enforced each cap by itself: by a kill, or by refusing a fork. */
typedef struct {
    uint64_t counts[RESOURCE_COUNT];
} KernelActions;

/* Whether a cgroup can hold the caps on this machine. Changes nothing. */
bool meter_can_use_cgroup(void);
/* How many processes outside a sandbox count towards RLIMIT_NPROC inside it. */
uint64_t meter_processes_outside(void);

/* Without their memory, which takes far longer to find out. */
Members meter_list(const Meter *meter);
/* Whether the sandbox has more memory than `cap`. If so, fills in that of each member. */
bool meter_exceeds_memory(const Meter *meter, Members *members, uint64_t cap);
/* Does nothing if the member's pid has become another's. */
void meter_signal(const Meter *meter, const Member *member, int signal_number);

/* The sandbox's folders in memory that have no room left. Never waits. */
List meter_full_folders(const Meter *meter);
/* Whether init is the first to go when the machine runs out of memory. Its children inherit it. */
void meter_set_expendable(const Meter *meter, bool expendable);

/* With a cgroup: the file that a process joins it by. Otherwise -1, and the meter must be polled.
 */
int meter_cgroup_entry(const Meter *meter);
/* With a cgroup: readable once a cap is near, until the next meter_kernel_actions(). */
int meter_notifications(const Meter *meter);
KernelActions meter_kernel_actions(const Meter *meter);

/* Accepts NULL. */
void meter_free(Meter *meter);
