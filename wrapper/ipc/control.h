/*
 * How commands talk to a supervisor. A client sends "VERB ARGUMENT" in one write, and reads to the
 * end: one byte of Answer, and then text. Each supervisor has two sockets:
 *
 *   outside, named by its ID   scope, allow PATH[:ro]|HOST, revoke PATH|HOST
 *   inside                     scope, request PATH[:ro]|HOST, request-folder PATH,
 *                              detach FROM//[TO]
 */
#pragma once

#include "base/libc.h"

enum {
    CONTROL_MAX_REQUEST_BYTES = 2048
};

typedef enum {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_WILDCARD, /* to the gate: yes, but not if the host leads to a private network */
} Answer;

/* These take paths of any length. */
int control_listen(const char *path);
/* Gives the text, and sets *agreed. NULL, with errno, if nobody answers. */
char *control_call(const char *path, const char *verb, const char *argument, bool *agreed);
/* Sends a short answer without waiting, and closes `client`. `text` may be NULL. */
void control_answer(int client, Answer answer, const char *text);
