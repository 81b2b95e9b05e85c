/*
 * Whether the program at the other end of a local connection still has its socket open. TCP does
 * not say: a socket that is closed and one that is only half-closed send the same FIN.
 */
#pragma once

#include "wrapper/scope/filter.h"

typedef enum {
    PEER_UNKNOWN,
    PEER_OPEN,
    PEER_CLOSED
} PeerState;

/* Prepares for connections in the sandbox's own network. Call it while init is alive. */
void peer_init_netns(void);
/* `in_netns` says which network `fd` belongs to. Only one thread at a time may call this. */
PeerState peer_state(int fd, bool in_netns);
/* The ports in the sandbox's own network that listen on loopback. The caller frees them. */
Ports peer_servers(void);
