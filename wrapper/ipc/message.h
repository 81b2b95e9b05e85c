/*
 * Framing for the socket pairs between scopeshelf's own processes. Each channel lists its messages
 * in a header of its own, beside this one.
 *
 * Whoever sends a socket keeps it open until it has arrived: macOS takes one that only a message
 * refers to for garbage, and shuts its reading side (unp_gc in XNU's uipc_usrreq.c).
 */
#pragma once

#include "base/alloc.h"

enum {
    MESSAGE_KIND_LIMIT = 256 /* every channel's kinds are below it */
};

typedef struct {
    int kind;
    int value;
    char *text; /* may be NULL */
    int fd;     /* or -1 */
} Message;

#define automessage AUTO(message_free) Message

bool message_send(int channel, int kind, int value);
bool message_send_text(int channel, int kind, const char *text);
bool message_send_descriptor(int channel, int kind, int value, int fd);
bool message_send_whole(int channel, const Message *message);
/* Sends bytes without a frame, for a receiver that knows their length. `fd` may be -1. */
bool message_send_bytes(int channel, void *bytes, size_t size, int fd);
/* Discards what comes until the other side closes the channel, and says whether it did in time. */
bool message_await_end(int channel, int milliseconds);
/* Makes a peer that stalls in the middle of a message count as gone after five seconds. */
void message_set_timeout(int channel);
/* Whether a message, or the channel's end, can be received now. */
bool message_is_waiting(int channel);
/* Blocks. False at the channel's end, or on a malformed message. */
bool message_receive(int channel, Message *message);
/* Frees the text and closes the descriptor. */
void message_free(Message *message);
/* Moves the descriptor out of a message. */
int message_take_descriptor(Message *message);
