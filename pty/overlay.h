/*
 * A screen of our own over the sandbox's. Over ordinary output it is the alternate screen, and the
 * terminal restores what was there. If a program is on the alternate screen already, its output is
 * recorded and replayed afterwards. No I/O.
 */
#pragma once

#include "pty/escape_filter.h"

/* Starts zeroed. */
typedef struct {
    Buffer journal; /* the output to the alternate screen since it was last blank */
    bool overflowed;
} Overlay;

/* Records the output of one run of the filter. */
void overlay_record(Overlay *overlay, const EscapeFilter *filter, const Buffer *passed);
void overlay_forget(Overlay *overlay);
void overlay_enter(const Modes *modes, Buffer *sequences);
/* False if the program has drawn too much to replay, and must draw it again. */
bool overlay_leave(const Overlay *overlay, const Modes *modes, Buffer *sequences);
