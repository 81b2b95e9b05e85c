/* macOS does not tell a confined process about the sockets of others. */
#include "wrapper/gate/peer.h"

void peer_init_netns(void)
{
}

PeerState peer_state(int fd, bool in_netns)
{
    (void)fd, (void)in_netns;
    return PEER_UNKNOWN;
}

Ports peer_servers(void)
{
    return (Ports){0};
}
