/*
 * Carries bytes between the real terminal and a PTY's master. Each direction has one bounded
 * buffer; while that cannot be emptied only its own reader pauses, so neither can block the other.
 */
#pragma once

#include <event2/event.h>

#include "pty/keys.h"
#include "pty/sequence.h"
#include "pty/terminal.h"

typedef struct Relay Relay;

typedef struct {
    void (*on_loss)(void *context);                /* the terminal has gone away */
    void (*on_drop)(void *context, Hazard hazard); /* may be NULL */
    void (*on_prompt)(void *context);              /* what it announces comes before that prompt */
    bool (*on_input)(void *context, const char *bytes, size_t length); /* true to keep it back */
    void (*on_key)(void *context, Keystroke key); /* while covered, for each byte */
    void *context;
} RelayEvents;

/*
 * Starts carrying output, through the sieve; input waits for relay_take_keyboard(). Takes
 * `master`.
 */
Relay *relay_new(struct event_base *loop, Terminal *terminal, int master, Policy policy,
                 RelayEvents events);
/* Closes the master, which hangs up on the PTY, and undoes what its output left switched on. */
void relay_free(Relay *relay);

/* Makes the terminal raw and carries input. See terminal_make_raw() for `shared`. */
void relay_take_keyboard(Relay *relay, bool shared);
void relay_release_keyboard(Relay *relay);
/* Whether the last key carried was the terminal's interrupt key. */
bool relay_was_interrupted(const Relay *relay);
/*
 * Shows our own lines: at once between lines of output, else before the next prompt or at
 * the end.
 */
void relay_announce(Relay *relay, const char *lines);
void relay_resize(Relay *relay);
/* As if the user had. */
void relay_type(Relay *relay, const char *text);

/* Gives the caller a blank screen and the keys, which needs the keyboard. Output waits. */
void relay_cover(Relay *relay);
void relay_uncover(Relay *relay);
/* Writes out what the PTY holds now. Bounded, because a background job may never stop writing. */
void relay_drain(Relay *relay);
