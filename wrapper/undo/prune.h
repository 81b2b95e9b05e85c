/* Keeps the stores within their limits. */
#pragma once

#include "wrapper/undo/store.h"

/*
 * Removes checkpoints from the oldest on until the rest takes at most `size` bytes, and then every
 * object that none of them needs. The newest stays, as do those of the latest and running
 * sandboxes.
 */
void prune_store(Store *store, uint64_t size);
/* Whether that would remove some for their age or number. */
bool prune_is_due(const Store *store);
/* Removes the stores of other workspaces in which all is too old. Never waits for one. */
void prune_other_stores(const Machine *machine, const char *workspace);
/* Removes a launcher's checkpoints, except those that a running sandbox has begun with. */
bool prune_launcher(const Machine *machine, const char *launcher, Error *error);
