/*
 * Sockets in the sandbox's network namespace. A socket belongs to the namespace that it was made
 * in, so init makes them and passes them out unbound. The gate may bind them to any port.
 */
#pragma once

#include "wrapper/scope/target.h"

/* Takes the channel to init. Without it, the other functions fail. */
void netns_socket_init(int fd);
/* The family AF_NETLINK gives a socket for sock_diag(7). */
int netns_socket(int family, int type);
int netns_stream_socket(int family);
/* A socket that listens inside the sandbox, or -1. */
int netns_listen(int type, const Address *address, uint16_t port);
