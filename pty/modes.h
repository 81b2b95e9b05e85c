/*
 * Tracks the modes that output sets in a terminal emulator, so that they can be reset, for a card
 * or because a program died, and set again. No I/O; the state has a fixed size.
 */
#pragma once

#include "base/buffer.h"
#include "pty/sequence.h"

/* Starts zeroed. */
typedef struct {
    bool styled;
    uint32_t flipped;           /* a bit for each private mode that is not at its default */
    uint32_t changed;           /* likewise for the other settings */
    unsigned keyboard_depth[2]; /* the kitty keyboard stacks of the main and alternate screen */
    unsigned title_depth;
} Modes;

/* Tracks a sequence. False if it must be dropped, as it would restore a title from outside. */
bool modes_follow(Modes *modes, const Control *control);
void modes_follow_escape(Modes *modes, const Control *escape);

bool modes_on_alternate_screen(const Modes *modes);

/* Switches to the modes that a card needs. The terminal must be on the alternate screen. */
void modes_suspend(const Modes *modes, Buffer *sequences);
/* Undoes modes_suspend(), and returns to the screen that was in use. */
void modes_resume(const Modes *modes, Buffer *sequences);

/* Adds the sequences that reset every tracked mode. Adds nothing after well-behaved output. */
void modes_undo(const Modes *modes, Buffer *sequences);
