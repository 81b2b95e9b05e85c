/*
 * The memory of a sandbox's processes, with each page counted once. Files that the kernel can read
 * again do not count, and those in a tmpfs are left to the caller.
 */
#pragma once

#include "wrapper/limits/members.h"

/* Quick, and never too low, but with all the shared memory of the machine. Includes each tmpfs. */
uint64_t memory_estimate(int proc, const Members *members);

/*
 * Fills in the memory of each member, and gives the total. That can be more than their sum, since
 * System V segments outlive their creators. `segments` is the sandbox's /proc/sysvipc/shm.
 */
uint64_t memory_measure(int proc, int segments, Members *members);
