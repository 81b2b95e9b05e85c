/* macOS has no splice(2). */
#include "wrapper/gate/flow.h"

bool flow_splice(Flow *flow)
{
    (void)flow;
    return false;
}

void flow_release(Flow *flow)
{
    (void)flow;
}
