/* Between the gate and init, on Linux: the gate asks for a socket in the sandbox's network. */
#pragma once

#include "wrapper/ipc/message.h"

/*
 * value: the family, where AF_NETLINK means sock_diag(7). Init answers with the same kind, and the
 * fd or errno as value.
 */
enum {
    NETNS_STREAM_SOCKET,
    NETNS_DATAGRAM_SOCKET,
};
