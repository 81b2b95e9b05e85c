/*
 * Other programs, and the descriptors that lead to them. Every failure leaves its cause in
 * errno.
 */
#pragma once

#include <pthread.h>

#include "base/list.h"

enum {
    PROCESS_DESCRIPTORS = 4
};

typedef struct {
    const List *arguments;                /* the first is the program's absolute path */
    const List *environment;              /* NULL for none */
    int descriptors[PROCESS_DESCRIPTORS]; /* what it gets as 0 to 3: above 2, or 0 for /dev/null */
    bool detached;                        /* in a session of its own, without a terminal */
} Process;

/* Starts it in the root folder, with no other descriptor. -1 if it cannot be run. */
pid_t process_start(const Process *process);
/* Its exit status, or 128 plus the signal. */
int process_wait(pid_t child);

/* Starts a thread that gets no signal. */
NODISCARD bool thread_start(pthread_t *thread, void *(*run)(void *), void *context);

/* Both ends close on exec. */
NODISCARD bool pipe_open(int ends[2]);
NODISCARD bool socket_pair_open(int ends[2]);
/* A file without a name, for output that is read once its writer is done. */
int scratch_open(void);
/* What has been written to it so far: at most the last 16 MiB, or "". The caller frees it. */
char *scratch_read(int fd);
