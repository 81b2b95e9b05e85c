/* Child processes, threads and their descriptors. Every failure leaves its cause in errno. */
#pragma once

#include <pthread.h>

#include "base/list.h"

enum {
    PROCESS_DESCRIPTORS = 4
};

typedef struct {
    const List *arguments;                /* the first is the program's absolute path */
    const List *environment;              /* NULL for none */
    int descriptors[PROCESS_DESCRIPTORS]; /* its 0 to 3: each above 2, or 0 for /dev/null */
    bool detached;                        /* in a session of its own, without a terminal */
} Process;

/* Starts the program in /, with no other descriptor open. -1 if it cannot be run. */
pid_t process_start(const Process *process);
/* Waits for the child. Gives its exit status, or 128 plus the signal. */
int process_wait(pid_t child);

/* Starts a thread that has all signals blocked. */
NODISCARD bool thread_start(pthread_t *thread, void *(*run)(void *), void *context);

/* Both ends close on exec. */
NODISCARD bool pipe_open(int ends[2]);
NODISCARD bool socket_pair_open(int ends[2]);
/* A file without a name, for output that is read once its writer is done. */
int scratch_open(void);
/* The content of a scratch file: at most the last 16 MiB, or "". The caller frees it. */
char *scratch_read(int fd);
