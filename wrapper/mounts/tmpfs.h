/* The size of each tmpfs. Without one, each could take half of the machine's memory. */
#pragma once

#include "wrapper/mounts/plan.h"

/* Gives each MOUNT_PRIVATE its size: a part of `memory_cap`, or of all memory. */
void tmpfs_set_sizes(Plan *plan, uint64_t memory_cap);

/* For a MOUNT_SEALED, or a MOUNT_PRIVATE whose size is set. */
uint64_t tmpfs_bytes(const Mount *mount);
uint64_t tmpfs_inodes(const Mount *mount);
