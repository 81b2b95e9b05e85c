/* The card for a hidden file that is dragged into the window. Init makes the copy. */
#pragma once

#include "wrapper/policy/policy.h"
#include "wrapper/supervisor/cards.h"

typedef struct DraggedFile DraggedFile;

/* `channel` leads to init. */
DraggedFile *dragged_file_new(struct event_base *loop, const Policy *policy, int channel,
                              const Job *job, Reporter *reporter, Cards *cards);
/* For InputEvents: keeps back input that is one path, until it is known whether that is hidden. */
bool dragged_file_intercept(void *dragged, const char *bytes, size_t length);
/* Init has made the copy, or failed with this errno value. */
void dragged_file_copied(DraggedFile *dragged, int cause);
void dragged_file_free(DraggedFile *dragged);
