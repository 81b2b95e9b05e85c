/* A few pipes serve all flows, since one for each would use up the user's quota of pipe memory. */
#include "wrapper/gate/flow.h"

#include "base/alloc.h"

enum {
    PIPES = 8,
    PIPE_BYTES = 1 << 20
};

typedef struct SplicePipe {
    atomic_bool taken;
    bool open;
    int ends[2];
    size_t held;
} SplicePipe;

static SplicePipe *take_pipe(void)
{
    static SplicePipe pool[PIPES];
    for (SplicePipe *pipe = pool; pipe < pool + PIPES; pipe++) {
        if (atomic_exchange(&pipe->taken, true))
            continue;
        if (!pipe->open && pipe2(pipe->ends, O_NONBLOCK) == 0) {
            fcntl(pipe->ends[0], F_SETPIPE_SZ, PIPE_BYTES);
            pipe->open = true;
        }
        if (pipe->open)
            return pipe;
        pipe->taken = false;
        break;
    }
    return NULL;
}

void flow_release(Flow *flow)
{
    SplicePipe *pipe = flow->pipe;
    if (pipe == NULL)
        return;
    if (pipe->held > 0) {
        close(pipe->ends[0]);
        close(pipe->ends[1]);
        pipe->open = false;
        pipe->held = 0;
    }
    pipe->taken = false;
    flow->pipe = NULL;
}

static FlowState move(Flow *flow, SplicePipe *pipe)
{
    if (pipe->held == 0) {
        const ssize_t got = splice(flow->from, NULL, pipe->ends[1], NULL,
                                   (size_t)MIN(PIPE_BYTES, flow->left), SPLICE_F_NONBLOCK);
        if (got == 0)
            return FLOW_ENDED;
        if (got < 0)
            return errno == EAGAIN ? FLOW_READING : FLOW_BROKEN;
        pipe->held = (size_t)got;
        flow->left -= (uint64_t)got;
    }
    const ssize_t sent = splice(pipe->ends[0], NULL, flow->to, NULL, pipe->held, SPLICE_F_NONBLOCK);
    if (sent < 0)
        return errno == EAGAIN ? FLOW_WRITING : FLOW_REFUSED;
    pipe->held -= (size_t)sent;
    if (pipe->held > 0)
        return FLOW_WRITING;
    return flow->left > 0 ? FLOW_READING : FLOW_DONE;
}

bool flow_splice(Flow *flow)
{
    if (flow->pipe == NULL && (flow->pipe = take_pipe()) == NULL)
        return false;
    const uint64_t unsent = flow->left + flow->pipe->held;
    const FlowState state = move(flow, flow->pipe);
    /* splice(2) never gets past TCP urgent data, but recv(2) does. */
    const bool stuck = (state == FLOW_READING || state == FLOW_ENDED) && flow->left == unsent;
    flow->state = state;
    if (flow->pipe->held == 0)
        flow_release(flow);
    return !stuck;
}
