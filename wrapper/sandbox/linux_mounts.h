/*
 * Carries out a plan in the sandbox's mount namespace, after bubblewrap and before any command.
 * Another sandbox may be swapping folders for links meanwhile, so every step works on descriptors,
 * follows no link, and insists on the very file that the scope was checked against.
 */
#pragma once

#include "base/error.h"
#include "wrapper/bubblewrap/plan.h"

bool mounts_attach(const Plan *plan, int mount_namespace, Error *error);
