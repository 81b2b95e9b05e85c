/*
 * The escape filter. It holds each escape sequence until it is whole, and passes it on only if
 * sequence.h allows it, so its output is the same however the input is split. No I/O; fixed size.
 */
#pragma once

#include "base/buffer.h"
#include "pty/modes.h"

enum {
    ESCAPE_MAX_CONTROL_BYTES = 256,
    ESCAPE_MAX_STRING_BYTES = 16384
};

typedef enum {
    IN_TEXT,
    IN_ESCAPE,
    IN_CONTROL,
    IN_HELD_STRING,    /* an OSC, DCS or similar string that is not judged yet */
    IN_PASSED_STRING,  /* a string whose header was allowed: its data passes as it comes */
    IN_DROPPED_STRING, /* a string that was refused: its rest is dropped */
} EscapeState;

/* The caller sets the first four fields, and zeroes the rest. */
typedef struct {
    EscapeOptions options;
    void (*on_drop)(void *context, Hazard hazard); /* both may be NULL */
    void (*on_prompt)(void *context);
    void *context;

    Modes modes;         /* the terminal's state after the output so far */
    size_t screen_start; /* is set to the output's length when the alternate screen is entered */
    bool command_failed; /* by the status in the last prompt's mark */

    EscapeState state;
    bool after_string_escape; /* a string's last byte was ESC, which may begin its terminator */
    size_t character_length;
    char character[5]; /* an incomplete UTF-8 character */
    size_t length;
    char held[ESCAPE_MAX_STRING_BYTES + 5]; /* the sequence so far, without its ESC */
} EscapeFilter;

/* Adds to `output` what may pass. */
void escape_filter_run(EscapeFilter *filter, const char *bytes, size_t length, Buffer *output);
/* Whether the terminal is in the middle of a sequence, so that nothing else may be written now. */
bool escape_filter_is_streaming(const EscapeFilter *filter);
/* Ends a sequence that is being passed on, and drops the rest of it. */
void escape_filter_interrupt(EscapeFilter *filter, Buffer *output);
