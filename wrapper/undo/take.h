/* Takes a checkpoint within the store's limits. */
#pragma once

#include "wrapper/undo/store.h"

typedef enum {
    TAKE_CHECKPOINT,
    TAKE_LOOK,     /* has no number, and takes no checkpoint's room */
    TAKE_FOR_UNDO, /* opens closed files, and is bounded only by the disk */
} TakeMode;

/*
 * `checkpoint` brings its cause, program and launcher. If nothing has changed since the newest, it
 * becomes that one. The caller saves the store's state, also after a failure.
 */
bool take(Store *store, TakeMode mode, Patience patience, Checkpoint *checkpoint, Error *error);
