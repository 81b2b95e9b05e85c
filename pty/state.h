/* A relay, as relay.c and cover.c share it. */
#pragma once

#include "base/schedule.h"
#include "pty/keys.h"
#include "pty/relay.h"
#include "pty/sieve.h"

typedef struct {
    struct event *readable;
    struct event *writable;
    size_t start;
    Buffer bytes;
} Flow;

typedef struct {
    bool shown;
    Keys keys;
    struct event *escape_alone; /* fires if nothing follows an ESC */
    struct event *true_size;
    Buffer journal;  /* what has drawn the alternate screen, since it was last blank */
    bool overflowed; /* then the program must draw it again */
} Cover;

struct Relay {
    Terminal *terminal;
    int master;
    bool has_keyboard;
    bool shared;
    bool output_ended;
    char last_key;
    bool mid_line;
    bool sifting; /* the sieve is running, and has called out */
    Turns turns;  /* short from a key on, usual from bulk output on */
    int64_t next_prompt;

    Buffer announcements;
    RelayEvents events;
    Sieve sieve;
    Flow input;
    Flow output;
    Cover cover;
};

/* Writes out what has been read, waiting if it must. */
void relay_write_output(Relay *relay);

void cover_init(Relay *relay, struct event_base *loop);
void cover_free(Cover *cover);
/* Notes output that goes to the alternate screen. */
void cover_record(Cover *cover, const char *bytes, size_t length);
void cover_forget(Cover *cover);
void cover_take_input(Relay *relay, const char *bytes, size_t length);
