/* The few system calls that reach past namespaces and mounts. */
#pragma once

#include "base/libc.h"

/* Loads a filter that refuses them, for this process and all it starts. Sets errno. */
bool seccomp_refuse_calls(bool nesting);

typedef enum {
    USE_BY_FLAGS, /* which follow the path, as in open(2) */
    USE_WRITE,
    USE_READ,
    USE_STAT, /* needs only that the path is there */
} FileUse;

/* A call that uses a path. */
typedef struct {
    int call;
    unsigned path; /* which argument it is; any before it is its folder */
    FileUse use;
    unsigned at_flags; /* which argument may say AT_EMPTY_PATH, as fstat(3) does; 0 for none */
} FileCall;

/*
 * Loads a filter that holds such calls for a listener. Gives the listener, or -1 and errno, which
 * is EBUSY if an earlier filter has one.
 */
int seccomp_report_file_calls(void);
const FileCall *seccomp_file_call(uint32_t architecture, int number);
