/*
 * The terminal filter. It holds each escape sequence until it is whole, and passes it on only if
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
    IN_HELD_STRING,    /* being held */
    IN_PASSED_STRING,  /* a string whose head has passed */
    IN_DROPPED_STRING, /* one that has not */
} EscapeState;

/* Starts zeroed but for the first four. */
typedef struct {
    EscapeOptions options;
    void (*on_drop)(void *context, Hazard hazard); /* both may be NULL */
    void (*on_prompt)(void *context);
    void *context;

    Modes modes;         /* of the terminal, after what has passed */
    size_t screen_start; /* is set to the output's length when the alternate screen is entered */
    EscapeState state;
    bool string_ending; /* its ESC has come */
    size_t character_length;
    char character[5]; /* the start of one in UTF-8 */
    size_t length;
    char held[ESCAPE_MAX_STRING_BYTES + 5]; /* without its ESC */
} EscapeFilter;

/* Adds to `output` what may pass. */
void escape_filter_run(EscapeFilter *filter, const char *bytes, size_t length, Buffer *output);
/* Whether the terminal is in the middle of a sequence, so that nothing else may be written now. */
bool escape_filter_is_streaming(const EscapeFilter *filter);
/* Ends a sequence that is being passed on, and drops the rest of it. */
void escape_filter_interrupt(EscapeFilter *filter, Buffer *output);
