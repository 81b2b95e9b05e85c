/*
 * Follows what a stream of output switches on in a terminal emulator, so that it can be switched
 * off again when a program dies without doing so. No I/O; the state has a fixed size.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

enum {
    MODES_ARGUMENTS = 16
};

typedef enum {
    SCAN_TEXT,
    SCAN_ESCAPE,
    SCAN_CONTROL,
    SCAN_STRING
} ScanState;

/* Starts zeroed. */
typedef struct {
    ScanState state;
    char marker;       /* the private marker of the sequence being read, as in CSI ? */
    char intermediate; /* its last intermediate byte */
    size_t argument;
    unsigned arguments[MODES_ARGUMENTS];

    uint32_t flipped;           /* a bit for each private mode that is not at its default */
    uint32_t changed;           /* a bit for each other setting that is not */
    unsigned keyboard_depth[2]; /* the kitty keyboard stacks of the main and alternate screen */
} Modes;

void modes_scan(Modes *modes, const char *bytes, size_t length);
/* Adds the sequences that undo all of it. Adds nothing after well-behaved output. */
void modes_undo(const Modes *modes, Buffer *sequences);
