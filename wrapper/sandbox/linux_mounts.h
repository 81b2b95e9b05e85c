/* Work on a sandbox's mounts from outside, after bubblewrap and before any command. */
#pragma once

#include "base/error.h"
#include "wrapper/bubblewrap/plan.h"

/*
 * bubblewrap mounts by name, and another sandbox may have swapped a folder for a link since it was
 * checked. So each mount must be found at its place, reached without links, showing the very file
 * that was checked. `root` is the sandbox's root folder.
 */
bool mounts_verify(const Plan *plan, int root, Error *error);
/* Carries out the plan's MOUNT_PINNED_LINK steps in the mount namespace `mounts`. */
bool mounts_pin_links(const Plan *plan, int mounts, Error *error);
