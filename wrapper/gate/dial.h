/* Outgoing connections. */
#pragma once

#include "wrapper/gate/lookup.h"
#include "wrapper/gate/socket.h"
#include "wrapper/gate/upstream_proxy.h"

/* Makes a stream socket of this family, in the machine's network or in the sandbox's. */
typedef int SocketMaker(int family);
int machine_socket(int family);

/* 127.0.0.1 and ::1. */
Addresses loopback_addresses(void);

/*
 * Connects to the first address that answers. Each gets a head start of a quarter of a second, so
 * that broken IPv6 costs no more. Gives up if the socket `partner` breaks. Fails with -1 and errno.
 */
int dial(const Addresses *addresses, uint16_t port, SocketMaker *make, int partner);

/* Sends `METHOD target` to a proxy at `fd`, and reads the head of its answer. */
bool dial_request(int fd, const Proxy *proxy, const char *method, const Target *target, int partner,
                  Buffer *answer);
