/* Puts paths of a workspace back, while a sandbox may still be changing it. It follows no link. */
#pragma once

#include "wrapper/undo/store.h"

/* The start of the name of a file that is being restored. */
#define RESTORE_DRAFT ".scopeshelf-undo-"

enum {
    RESTORE_CHANGED = ESTALE /* the path is no longer as the checkpoint before the undo has it */
};

/*
 * Takes each difference from `after` to `before`. A file is removed or replaced only once it is
 * certain that the store has it. Gives an array with errno or 0 for each, which the caller frees.
 */
int *restore(Store *store, const Differences *differences);
