/* The RLIMIT_NPROC of every sandbox, which the kernel enforces at no cost. No I/O here. */
#pragma once

#include "base/libc.h"

enum {
    DEFAULT_PROCESS_LIMIT = 8192
};

/*
 * `cap` is that of --processes, or 0. `inherited` is the caller's limit, and `outside` the number
 * of processes outside the sandbox that count towards the result.
 */
uint64_t process_limit(uint64_t cap, uint64_t inherited, uint64_t outside);
