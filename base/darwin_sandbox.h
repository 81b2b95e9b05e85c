/* The part of Seatbelt's interface that is in libSystem, but in no public header. */
#pragma once

#include "base/libc.h"

enum {
    SANDBOX_FILTER_NONE = 0,
    SANDBOX_FILTER_PATH = 1
};

extern const int SANDBOX_CHECK_NO_REPORT;

/* 0 if `pid` may do that, and 1 if not. With no operation, 1 if it is confined. */
int sandbox_check(pid_t pid, const char *operation, int filter, ...);

/* Outside a sandbox: a token that the caller frees, or NULL. */
char *sandbox_extension_issue_file(const char *class, const char *path, uint32_t flags);
/* Inside: gives the whole sandbox what the token covers. A handle, or -1. */
int64_t sandbox_extension_consume(const char *token);
int sandbox_extension_release(int64_t handle);
