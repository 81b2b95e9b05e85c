/*
 * A screen of our own over the sandbox's. Over ordinary output it is the alternate screen, which
 * the terminal takes away again. A program that is on that screen already gets its drawing
 * replayed. No I/O.
 */
#pragma once

#include "pty/escape_filter.h"

/* Starts zeroed. */
typedef struct {
    Buffer journal; /* what has drawn the alternate screen, since it was last blank */
    bool overflowed;
} Overlay;

/* Takes note of what one run of the filter has `passed`. */
void overlay_record(Overlay *overlay, const EscapeFilter *filter, const Buffer *passed);
void overlay_forget(Overlay *overlay);
void overlay_enter(const Modes *modes, Buffer *sequences);
/* False if the program has drawn too much to replay, and must draw it again. */
bool overlay_leave(const Overlay *overlay, const Modes *modes, Buffer *sequences);
