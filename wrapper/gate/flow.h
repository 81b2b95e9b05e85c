/*
 * Bytes on their way from one socket to another. A flow reads only while its destination takes
 * more, and has no buffer of its own, so a connection costs no memory for what it carries.
 */
#pragma once

#include <stdatomic.h>

#include "base/libc.h"

#define FLOW_UNTIL_END UINT64_MAX

typedef enum {
    FLOW_READING, /* these two say what it waits for */
    FLOW_WRITING,
    FLOW_DONE,
    FLOW_ENDED,   /* its source has */
    FLOW_REFUSED, /* its destination is gone */
    FLOW_BROKEN,  /* its source was reset */
} FlowState;

typedef struct SplicePipe SplicePipe;

typedef struct {
    int from;
    int to;
    uint64_t left; /* to read */
    FlowState state;
    SplicePipe *splice_pipe; /* borrowed while it holds bytes of this flow */
} Flow;

/* Carries `length` bytes, or FLOW_UNTIL_END. False if they did not all get there. */
bool flow_copy(int from, int to, uint64_t length);
/*
 * Carries both ways, passing on half-closes, until both have ended. Clears *sending when
 * `inner` has.
 */
void flow_tunnel(int inner, int outer, atomic_bool *sending);

/* Moves bytes within the kernel, and sets the state. False where the system cannot, or not now. */
bool flow_splice(Flow *flow);
void flow_release(Flow *flow);
