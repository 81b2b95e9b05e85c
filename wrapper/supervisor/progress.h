/* A line that appears when a checkpoint is slow, and Esc to skip that. Not for the event loop. */
#pragma once

#include "pty/terminal.h"

/* Starts zeroed, but for the first two. */
typedef struct {
    Terminal *terminal; /* may be NULL */
    int master;         /* gets the other keys that are typed meanwhile; may be -1 */
    int64_t due;
    bool is_shown;
    bool is_skipped;
} Progress;

/* For a Patience. */
bool progress_goes_on(void *context, size_t entries);
void progress_end(Progress *progress);
