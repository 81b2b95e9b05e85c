/* Which changes `changes` shows and `undo` takes back. */
#pragma once

#include "wrapper/undo/take.h"

typedef struct {
    unsigned since; /* a checkpoint, or 0 for the start of the latest sandbox */
    List paths;     /* in the workspace; empty for all of it */
} Selection;

typedef struct {
    Checkpoint from;
    Checkpoint to; /* it has no number if it is only a look at the workspace */
    Differences changes;
    Differences edited;   /* for an undo: left alone, as they are from after the sandbox's end */
    Differences not_kept; /* likewise, as one side has not been saved */
} ChangeSet;

#define autochangeset AUTO(change_set_free) ChangeSet

bool undo_list_changes(Store *store, const Selection *selection, ChangeSet *set, Error *error);
/* `mode` is TAKE_LOOK to show the plan, and TAKE_FOR_UNDO to carry it out. */
bool undo_plan(Store *store, const Selection *selection, TakeMode mode, ChangeSet *set,
               Error *error);
/* Gives what restore() does, or NULL if nothing has been touched. */
int *undo_apply(Store *store, const ChangeSet *set, Error *error);
/* Whether it goes back to the same checkpoint, and changes no path that `other` does not. */
bool change_set_within(const ChangeSet *set, const ChangeSet *other);
void change_set_free(ChangeSet *set);
