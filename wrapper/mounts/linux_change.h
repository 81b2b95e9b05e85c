/* Changes the mounts at one path of a running sandbox, and takes away those that it replaces. */
#pragma once

#include "wrapper/mounts/guard_order.h"
#include "wrapper/mounts/linux_mounts.h"

/* Begins and ends in the sandbox's view. After a failure, the sandbox sees what it saw before. */
MountResult mounts_change(const GuardOrder *before, const GuardOrder *order,
                          Namespaces *namespaces);
/* Beside the plan: makes a MOUNT_LINK, attaches a socket, or for MOUNT_MASK takes that away. */
MountResult mounts_take_step(const Mount *step, const Namespaces *namespaces);
