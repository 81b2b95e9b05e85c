/* Tells a person's keys from what else a terminal sends: replies, pastes, the mouse. No I/O. */
#pragma once

#include "base/libc.h"

enum {
    KEYS_MAX_REPLY_BYTES = 1024
};

typedef enum {
    KEYSTROKE_PENDING, /* part of something longer */
    KEYSTROKE_REPLY,   /* a terminal's reply to a query, which is in Keys.bytes */
    KEYSTROKE_OTHER,
    KEYSTROKE_ENTER,
    KEYSTROKE_ESCAPE, /* or Ctrl-C */
    KEYSTROKE_UP,
    KEYSTROKE_DOWN,
    KEYSTROKE_ONE, /* the digits follow */
    KEYSTROKE_NINE = KEYSTROKE_ONE + 8,
} Keystroke;

typedef enum {
    KEYS_TEXT,
    KEYS_ESCAPE,
    KEYS_CONTROL,
    KEYS_STRING,
    KEYS_MOUSE
} KeysState;

/* Starts zeroed. */
typedef struct {
    KeysState state;
    bool pasting;
    bool after_escape;
    size_t length;
    char bytes[KEYS_MAX_REPLY_BYTES + 1];
} Keys;

Keystroke keys_take(Keys *keys, char byte);
/* ESC is the Escape key only if nothing follows at once. If this stays true, call keys_settle(). */
bool keys_are_pending(const Keys *keys);
Keystroke keys_settle(Keys *keys);

/*
 * The absolute path in input that looks like a dragged file: quoted, escaped or a file: URL, and
 * perhaps in a bracketed paste. NULL for any other input. The caller frees it.
 */
char *keys_pasted_path(const char *bytes, size_t length);

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"
