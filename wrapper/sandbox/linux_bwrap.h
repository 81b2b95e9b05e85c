/* The bubblewrap process. */
#pragma once

#include "base/error.h"

typedef struct {
    pid_t pid;
    int channel;      /* to init */
    int error_output; /* bubblewrap's standard error */
} Bwrap;

/* Its path, or NULL if it is missing or unusable. */
const char *bwrap_find(Error *error);
/* Starts bubblewrap, which runs `binary` as init. */
bool bwrap_start(Bwrap *bwrap, const List *options, const char *binary, Error *error);
/* Waits for init's next message. False if bubblewrap has ended instead. */
bool bwrap_await_message(const Bwrap *bwrap);

/* Says why bubblewrap or the channel has ended too early, and how to fix it. Returns false. */
bool bwrap_explain(const Bwrap *bwrap, Error *error);
/* Waits until no process of the sandbox is left, and closes both descriptors. May be repeated. */
void bwrap_wait(Bwrap *bwrap);
