/*
 * A few pipes serve all flows: one each would use up the pipe memory of the user's whole
 * account.
 */
#include "wrapper/gate/flow.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
    CONDUITS = 8,
    CONDUIT_BYTES = 1 << 20
};

struct Conduit {
    atomic_bool taken;
    bool open;
    int ends[2];
    size_t held;
};

static Conduit *take_conduit(void)
{
    static Conduit pool[CONDUITS];
    for (Conduit *conduit = pool; conduit < pool + CONDUITS; conduit++) {
        if (atomic_exchange(&conduit->taken, true))
            continue;
        if (!conduit->open && pipe2(conduit->ends, O_NONBLOCK) == 0) {
            fcntl(conduit->ends[0], F_SETPIPE_SZ, CONDUIT_BYTES);
            conduit->open = true;
        }
        if (conduit->open)
            return conduit;
        conduit->taken = false;
        break;
    }
    return NULL;
}

void flow_release(Flow *flow)
{
    Conduit *conduit = flow->conduit;
    if (conduit == NULL)
        return;
    if (conduit->held > 0) {
        close(conduit->ends[0]);
        close(conduit->ends[1]);
        conduit->open = false;
        conduit->held = 0;
    }
    conduit->taken = false;
    flow->conduit = NULL;
}

static FlowState move(Flow *flow, Conduit *conduit)
{
    if (conduit->held == 0) {
        const ssize_t got = splice(flow->from, NULL, conduit->ends[1], NULL,
                                   (size_t)MIN(CONDUIT_BYTES, flow->left), SPLICE_F_NONBLOCK);
        if (got == 0)
            return FLOW_ENDED;
        if (got < 0)
            return errno == EAGAIN ? FLOW_READING : FLOW_BROKEN;
        conduit->held = (size_t)got;
        flow->left -= (uint64_t)got;
    }
    const ssize_t sent =
        splice(conduit->ends[0], NULL, flow->to, NULL, conduit->held, SPLICE_F_NONBLOCK);
    if (sent < 0)
        return errno == EAGAIN ? FLOW_WRITING : FLOW_REFUSED;
    conduit->held -= (size_t)sent;
    if (conduit->held > 0)
        return FLOW_WRITING;
    return flow->left > 0 ? FLOW_READING : FLOW_DONE;
}

bool flow_splice(Flow *flow)
{
    if (flow->conduit == NULL && (flow->conduit = take_conduit()) == NULL)
        return false;
    const uint64_t unsent = flow->left + flow->conduit->held;
    const FlowState state = move(flow, flow->conduit);
    /* splice(2) stops short of urgent data for good, where recv(2) steps over it. */
    const bool stuck = (state == FLOW_READING || state == FLOW_ENDED) && flow->left == unsent;
    flow->state = state;
    if (flow->conduit->held == 0)
        flow_release(flow);
    return !stuck;
}
