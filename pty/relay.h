/*
 * Carries bytes between the real terminal and a PTY's master. Each direction has one bounded
 * buffer; while that cannot be emptied only its own reader pauses, so neither can block the other.
 */
#pragma once

#include <event2/event.h>

#include "pty/terminal.h"

typedef struct Relay Relay;

/*
 * Starts carrying output; input waits for relay_take_keyboard(). Takes ownership of `master`.
 * Calls `on_loss` when the terminal has gone away.
 */
Relay *relay_new(struct event_base *loop, Terminal *terminal, int master,
                 void (*on_loss)(void *context), void *context);
/* Closes the master, which hangs up on the PTY, and undoes what its output left switched on. */
void relay_free(Relay *relay);

/* Makes the terminal raw and carries input. See terminal_make_raw() for `shared`. */
void relay_take_keyboard(Relay *relay, bool shared);
void relay_release_keyboard(Relay *relay);
/* Whether the last key carried was the terminal's interrupt key. */
bool relay_was_interrupted(const Relay *relay);
/* Whether the PTY is in canonical mode: no editor, prompt or other program draws on it. */
bool relay_is_line_by_line(const Relay *relay);
void relay_resize(const Relay *relay);
/* Writes out what the PTY holds now. Bounded, because a background job may never stop writing. */
void relay_drain(Relay *relay);
