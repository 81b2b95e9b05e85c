/* The bubblewrap process. */
#pragma once

#include "base/error.h"

typedef struct {
    pid_t pid;
    int channel;      /* to init */
    int error_output; /* bubblewrap's standard error */
    int error_input;  /* the other end of that pipe, until bwrap_die_with_us() */
} Bwrap;

/* Its path, or NULL if it is missing or unusable. */
const char *bwrap_find(Error *error);
/* Starts bubblewrap, which runs `binary` as init. */
bool bwrap_start(Bwrap *bwrap, const List *options, const char *binary, Error *error);
/* For after init's first message, before which init has tied its own life to bubblewrap's. */
bool bwrap_die_with_us(Bwrap *bwrap, Error *error);
/* Waits for init's next message. False if bubblewrap has ended instead. */
bool bwrap_await_message(const Bwrap *bwrap);

/* Says why bubblewrap or the channel has ended too early, and how to fix it. Returns false. */
bool bwrap_explain(Bwrap *bwrap, Error *error);
/* Waits until no process of the sandbox is left, and closes both descriptors. May be repeated. */
void bwrap_wait(Bwrap *bwrap);
