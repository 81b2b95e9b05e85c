#include "wrapper/gate/flow.h"

#include <pthread.h>

#include "wrapper/gate/socket.h"

/* Takes from the source only what the destination has taken, so that all flows share one buffer. */
static FlowState peek_and_send(Flow *flow)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char bytes[128 << 10];
    pthread_mutex_lock(&lock);
    const ssize_t got = recv(flow->from, bytes, (size_t)MIN(sizeof bytes, flow->left), MSG_PEEK);
    const ssize_t sent = got > 0 ? send(flow->to, bytes, (size_t)got, 0) : -1;
    const bool waits = got != 0 && sent < 0 && errno == EAGAIN;
    const bool lost = sent > 0 && recv(flow->from, bytes, (size_t)sent, 0) != sent;
    pthread_mutex_unlock(&lock);

    if (got == 0)
        return FLOW_ENDED;
    if (got < 0 || lost)
        return waits ? FLOW_READING : FLOW_BROKEN;
    if (sent < 0)
        return waits ? FLOW_WRITING : FLOW_REFUSED;
    flow->left -= (uint64_t)sent;
    if (flow->left == 0)
        return FLOW_DONE;
    return sent < got ? FLOW_WRITING : FLOW_READING;
}

static bool is_active(const Flow *flow)
{
    return flow->state == FLOW_READING || flow->state == FLOW_WRITING;
}

/* Waits until one of at most two flows can go on, and moves its bytes. */
static void advance(Flow *flows, size_t count)
{
    struct pollfd polled[4];
    for (size_t i = 0; i < count; i++) {
        const Flow *flow = &flows[i];
        polled[2 * i] = (struct pollfd){flow->state == FLOW_READING ? flow->from : -1, POLLIN, 0};
        polled[2 * i + 1] = (struct pollfd){is_active(flow) ? flow->to : -1,
                                            flow->state == FLOW_WRITING ? POLLOUT : 0, 0};
    }
    socket_poll(polled, 2 * count, -1);
    for (size_t i = 0; i < count; i++) {
        Flow *flow = &flows[i];
        if (polled[2 * i + 1].revents != 0 && flow->state == FLOW_READING)
            flow->state = FLOW_REFUSED;
        else if ((polled[2 * i].revents | polled[2 * i + 1].revents) != 0 && !flow_splice(flow))
            flow->state = peek_and_send(flow);
    }
}

bool flow_copy(int from, int to, uint64_t length)
{
    Flow flow = {from, to, length, .state = length > 0 ? FLOW_READING : FLOW_DONE};
    while (is_active(&flow))
        advance(&flow, 1);
    flow_release(&flow);
    return flow.state == (length == FLOW_UNTIL_END ? FLOW_ENDED : FLOW_DONE);
}

void flow_tunnel(int inside, int outside, atomic_bool *sending)
{
    Flow flows[] = {{inside, outside, .left = FLOW_UNTIL_END},
                    {outside, inside, .left = FLOW_UNTIL_END}};
    bool broken = false;
    while (!broken && (is_active(&flows[0]) || is_active(&flows[1]))) {
        advance(flows, COUNT(flows));
        for (Flow *flow = flows; flow < flows + COUNT(flows); flow++) {
            broken |= flow->state == FLOW_BROKEN;
            if (flow->state == FLOW_ENDED) {
                shutdown(flow->to, SHUT_WR);
                flow->state = FLOW_DONE;
            }
        }
        if (!is_active(&flows[0]))
            *sending = false;
    }
    for (Flow *flow = flows; flow < flows + COUNT(flows); flow++) {
        flow_release(flow);
        if (flow->state == FLOW_BROKEN)
            socket_reset_on_close(flow->to);
    }
}
