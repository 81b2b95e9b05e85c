/*
 * The terminal filter. It holds each escape sequence until it is whole, and passes it on only if
 * sequence.h allows it, so its output is the same however the input is split. No I/O; fixed size.
 */
#pragma once

#include "base/buffer.h"
#include "pty/modes.h"

enum {
    SIEVE_LONGEST_CONTROL = 256,
    SIEVE_LONGEST_STRING = 16384
};

typedef enum {
    SIEVE_TEXT,
    SIEVE_ESCAPE,
    SIEVE_CONTROL,
    SIEVE_STRING,  /* being held */
    SIEVE_STREAM,  /* a string whose head has passed */
    SIEVE_DISCARD, /* one that has not */
} SieveState;

/* Starts zeroed but for the first four. */
typedef struct {
    Policy policy;
    void (*on_drop)(void *context, Hazard hazard); /* both may be NULL */
    void (*on_prompt)(void *context);
    void *context;

    Modes modes;         /* of the terminal, after what has passed */
    size_t screen_start; /* is set to the output's length when the alternate screen is entered */
    SieveState state;
    bool string_ending; /* its ESC has come */
    size_t character_length;
    char character[5]; /* the start of one in UTF-8 */
    size_t length;
    char held[SIEVE_LONGEST_STRING + 5]; /* without its ESC */
} Sieve;

/* Adds to `output` what may pass. */
void sieve_run(Sieve *sieve, const char *bytes, size_t length, Buffer *output);
/* Whether the terminal is in the middle of a sequence, so that nothing else may be written now. */
bool sieve_is_streaming(const Sieve *sieve);
/* Ends a sequence that is being passed on, and drops the rest of it. */
void sieve_interrupt(Sieve *sieve, Buffer *output);
