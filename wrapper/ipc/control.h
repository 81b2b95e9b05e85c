/*
 * How commands talk to a supervisor. A client sends "VERB ARGUMENT" in one write, and reads to the
 * end: one byte of Answer, and then text. Each supervisor has two sockets:
 *
 *   outside, named by its ID   scope, join, allow SUBJECT, revoke SUBJECT
 *   inside                     scope, refusals, request PATH[:ro]|HOST, request-url URL,
 *                              detach FROM//[TO]
 *
 * A SUBJECT is PATH[:ro], HOST, or one of --publish=PORT, --host-port=PORT and --enable=FEATURE.
 * `join` has no answer: the connection becomes a channel to init; see init_channel.h.
 */
#pragma once

#include "base/libc.h"

enum {
    CONTROL_MAX_REQUEST_BYTES = 4096
};

typedef enum {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_WILDCARD, /* to the gate: yes, but not if the host leads to a private network */
} Answer;

/* These take paths of any length. */
int control_listen(const char *path);
/* Gives the socket on which the request has been sent, or -1. */
int control_send(const char *path, const char *verb, const char *argument);
/* Gives the text, and sets *agreed. NULL, with errno, if nobody answers. */
char *control_call(const char *path, const char *verb, const char *argument, bool *agreed);
/* Sends a short answer without waiting, and closes `client`. `text` may be NULL. */
void control_answer(int client, Answer answer, const char *text);
