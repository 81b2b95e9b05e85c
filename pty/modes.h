/*
 * Follows what a stream of output switches on in a terminal emulator, so that it can be switched
 * off, for a question or because a program died, and on again. No I/O; the state has a fixed size.
 */
#pragma once

#include "base/buffer.h"
#include "pty/sequence.h"

/* Starts zeroed. */
typedef struct {
    bool styled;
    uint32_t flipped;           /* a bit for each private mode that is not at its default */
    uint32_t changed;           /* a bit for each other setting that is not */
    unsigned keyboard_depth[2]; /* the kitty keyboard stacks of the main and alternate screen */
    unsigned title_depth;
} Modes;

/* False if it must not pass: it would take back a title from before the sandbox. */
bool modes_follow(Modes *modes, const Control *control);
void modes_follow_escape(Modes *modes, const Control *escape);

bool modes_on_alternate_screen(const Modes *modes);

/* On the alternate screen: switches to the modes of a card. */
void modes_suspend(const Modes *modes, Buffer *sequences);
/* Switches back, and to the screen that was in use. */
void modes_resume(const Modes *modes, Buffer *sequences);

/* Adds the sequences that undo all of it. Adds nothing after well-behaved output. */
void modes_undo(const Modes *modes, Buffer *sequences);
