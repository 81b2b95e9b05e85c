/* The few system calls that reach past namespaces and mounts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Loads the filter, for this process and all it starts. Sets errno. */
bool seccomp_refuse_calls(bool nesting);

/* A call that reads or writes a path. */
typedef struct {
    int call;
    unsigned path;  /* which argument it is; any before it is its folder */
    bool has_flags; /* behind the path, as open(2) has; otherwise it writes */
} FileCall;

/* Likewise, a filter that holds such calls for a listener. Gives that, or -1. */
int seccomp_report_file_calls(void);
const FileCall *seccomp_file_call(uint32_t architecture, int number);
