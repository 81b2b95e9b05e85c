/*
 * How commands talk to a supervisor. A client sends "VERB ARGUMENT" in one write, and reads to the
 * end: one byte of Answer, and then text. Each supervisor has a socket outside, named by its ID,
 * and one inside, which takes only "scope" and "request".
 */
#pragma once

#include "wrapper/gate/gate.h"
#include "wrapper/host/host.h"

enum {
    LINE_LONGEST = 2048
};

/* The folder of the sockets outside. The caller frees it. */
char *line_folder(const Host *host);

/* These take paths of any length. */
int line_listen(const char *path);
/* Gives the text, and sets *agreed. NULL, with errno, if nobody answers. */
char *line_call(const char *path, const char *verb, const char *argument, bool *agreed);
