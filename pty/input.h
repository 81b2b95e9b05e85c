/* Copies input from the real terminal to a PTY. While the PTY is full, no more is read. */
#pragma once

#include <event2/event.h>

#include "pty/keys.h"
#include "pty/terminal.h"

typedef struct Input Input;

typedef struct {
    void (*on_loss)(void *context); /* the terminal has gone away */
    /* If it returns true, the bytes are withheld and nothing more is read until input_type(). */
    bool (*intercept)(void *context, const char *bytes, size_t length);
    void *context;
} InputEvents;

/* Reads nothing before input_take_keyboard(). */
Input *input_new(struct event_base *loop, Terminal *terminal, int master, InputEvents events);
void input_free(Input *input);

/* Makes the terminal raw; see terminal_make_raw() for `shared`. */
void input_take_keyboard(Input *input, bool shared);
void input_release_keyboard(Input *input);
/* Whether the last key sent to the PTY was the terminal's interrupt key. */
bool input_was_interrupted(const Input *input);
/* Sends the text as if the user had typed it. */
void input_type(Input *input, const char *text);
/* Hands each byte to `on_key` instead of the PTY, until that is set to NULL again. */
void input_divert(Input *input, void (*on_key)(void *context, Keystroke key), void *context);
