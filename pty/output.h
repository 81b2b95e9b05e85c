/*
 * Copies a PTY's output to the real terminal, through the escape filter. Nothing here waits for the
 * terminal: while it accepts nothing, bytes are queued and the PTY is not read.
 */
#pragma once

#include <event2/event.h>

#include "pty/sequence.h"
#include "pty/terminal.h"

typedef struct Output Output;

typedef struct {
    void (*on_loss)(void *context);                /* the terminal has gone away */
    void (*on_drop)(void *context, Hazard hazard); /* runs in the filter: must not call us */
    /* A held prompt waits for output_release_prompt(), or for 1 s; any other only for this call. */
    void (*on_prompt)(void *context, bool is_held);
    void (*on_output)(void *context); /* may be NULL */
    void *context;
} OutputEvents;

Output *output_new(struct event_base *loop, const Terminal *terminal, int master,
                   EscapeOptions options, OutputEvents events);
/* Undoes what the output has left switched on, and writes the rest; see terminal_write(). */
void output_free(Output *output);

/* Shows our own lines: at once between lines of output, else before the next prompt. */
void output_announce(Output *output, const char *lines);
void output_release_prompt(Output *output);
/* Whether the command before the last prompt has failed. */
bool output_follows_failure(const Output *output);
/* Calls back once all that the PTY holds now has been written. Replaces an earlier callback. */
void output_flush(Output *output, void (*done)(void *context), void *context);
/* Gives the PTY the terminal's size. */
void output_resize(Output *output);

/* Gives the caller a blank screen. The PTY's output waits until it is hidden again. */
void output_show_overlay(Output *output);
/* While the overlay is shown: sends sequences that draw nothing, such as a title. */
void output_signal(Output *output, const char *sequences);
/* Draws on the overlay. An earlier drawing that is not queued yet is discarded. */
void output_draw_overlay(Output *output, const char *drawing);
void output_hide_overlay(Output *output);
