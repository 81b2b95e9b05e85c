/*
 * A few pipes serve all flows: one each would use up the pipe memory of the user's whole
 * account.
 */
#include "wrapper/gate/flow.h"

#include "base/alloc.h"

enum {
    CONDUITS = 8,
    CONDUIT_BYTES = 1 << 20
};

struct SplicePipe {
    atomic_bool taken;
    bool open;
    int ends[2];
    size_t held;
};

static SplicePipe *take_conduit(void)
{
    static SplicePipe pool[CONDUITS];
    for (SplicePipe *splice_pipe = pool; splice_pipe < pool + CONDUITS; splice_pipe++) {
        if (atomic_exchange(&splice_pipe->taken, true))
            continue;
        if (!splice_pipe->open && pipe2(splice_pipe->ends, O_NONBLOCK) == 0) {
            fcntl(splice_pipe->ends[0], F_SETPIPE_SZ, CONDUIT_BYTES);
            splice_pipe->open = true;
        }
        if (splice_pipe->open)
            return splice_pipe;
        splice_pipe->taken = false;
        break;
    }
    return NULL;
}

void flow_release(Flow *flow)
{
    SplicePipe *splice_pipe = flow->splice_pipe;
    if (splice_pipe == NULL)
        return;
    if (splice_pipe->held > 0) {
        close(splice_pipe->ends[0]);
        close(splice_pipe->ends[1]);
        splice_pipe->open = false;
        splice_pipe->held = 0;
    }
    splice_pipe->taken = false;
    flow->splice_pipe = NULL;
}

static FlowState move(Flow *flow, SplicePipe *splice_pipe)
{
    if (splice_pipe->held == 0) {
        const ssize_t got = splice(flow->from, NULL, splice_pipe->ends[1], NULL,
                                   (size_t)MIN(CONDUIT_BYTES, flow->left), SPLICE_F_NONBLOCK);
        if (got == 0)
            return FLOW_ENDED;
        if (got < 0)
            return errno == EAGAIN ? FLOW_READING : FLOW_BROKEN;
        splice_pipe->held = (size_t)got;
        flow->left -= (uint64_t)got;
    }
    const ssize_t sent =
        splice(splice_pipe->ends[0], NULL, flow->to, NULL, splice_pipe->held, SPLICE_F_NONBLOCK);
    if (sent < 0)
        return errno == EAGAIN ? FLOW_WRITING : FLOW_REFUSED;
    splice_pipe->held -= (size_t)sent;
    if (splice_pipe->held > 0)
        return FLOW_WRITING;
    return flow->left > 0 ? FLOW_READING : FLOW_DONE;
}

bool flow_splice(Flow *flow)
{
    if (flow->splice_pipe == NULL && (flow->splice_pipe = take_conduit()) == NULL)
        return false;
    const uint64_t unsent = flow->left + flow->splice_pipe->held;
    const FlowState state = move(flow, flow->splice_pipe);
    /* splice(2) stops short of urgent data for good, where recv(2) steps over it. */
    const bool stuck = (state == FLOW_READING || state == FLOW_ENDED) && flow->left == unsent;
    flow->state = state;
    if (flow->splice_pipe->held == 0)
        flow_release(flow);
    return !stuck;
}
