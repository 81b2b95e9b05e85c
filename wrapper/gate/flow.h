/*
 * Bytes on their way from one socket to another. A flow reads only while its destination takes
 * more, and has no buffer of its own, so a connection costs no memory for what it carries.
 */
#pragma once

#include <stdatomic.h>

#include "base/libc.h"

#define FLOW_UNTIL_END UINT64_MAX

typedef enum {
    FLOW_READING, /* it waits for the source */
    FLOW_WRITING, /* it waits for the destination */
    FLOW_DONE,
    FLOW_ENDED,   /* the source has closed its side */
    FLOW_REFUSED, /* the destination is gone */
    FLOW_BROKEN,  /* the source was reset */
} FlowState;

typedef struct {
    int from;
    int to;
    uint64_t left; /* to read */
    FlowState state;
    struct SplicePipe *pipe; /* borrowed while it holds bytes of this flow */
} Flow;

/* Carries `length` bytes, or FLOW_UNTIL_END. False if they did not all get there. */
bool flow_copy(int from, int to, uint64_t length);
/* Carries both ways, with half-closes, until both end. Clears *sending when `inside` ends. */
void flow_tunnel(int inside, int outside, atomic_bool *sending);

/* Moves bytes within the kernel, and sets the state. False if the caller must copy them. */
bool flow_splice(Flow *flow);
void flow_release(Flow *flow);
