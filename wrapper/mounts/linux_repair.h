/* Puts back the mounts that get lost when files change. All this runs in the sandbox's view. */
#pragma once

#include "wrapper/mounts/guard_order.h"
#include "wrapper/mounts/linux_inotify.h"
#include "wrapper/mounts/linux_namespaces.h"

typedef struct {
    Namespaces *namespaces;
    Inotify inotify;
    List reported;
    size_t needed_entries; /* of inotify, after the last whole run */
    int failures;          /* in a row */
} Repairs;

/* Checks every guarded path as it is now. False if something that must be covered cannot be. */
bool repairs_run(Repairs *repairs, const GuardOrder *order);
/* Checks those that inotify has news of, and tells the supervisor of writes. */
bool repairs_handle_events(Repairs *repairs, const GuardOrder *order);
/* For poll(2): when to call that again although inotify is silent. */
int repairs_timeout(const Repairs *repairs);
