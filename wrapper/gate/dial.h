/* Outgoing connections. */
#pragma once

#include "wrapper/gate/http.h"
#include "wrapper/gate/lookup.h"
#include "wrapper/gate/upstream_proxy.h"

enum {
    DIAL_MILLISECONDS = 30000
};

/* Makes a stream socket of this family, in whichever network is meant. */
typedef int SocketMaker(int family);
int machine_socket(int family);

/* 127.0.0.1 and ::1. */
Addresses loopback_addresses(void);

/*
 * Connects to the first address that answers. Each gets a head start of a quarter of a second, so
 * that dead IPv6 costs no more than that. Gives up if `partner` breaks. -1 and errno on failure.
 */
int dial(const Addresses *addresses, uint16_t port, SocketMaker *make, int partner);

/* Sends `METHOD target` to a proxy that `fd` leads to, and reads the head of its answer. */
bool dial_request(int fd, const Proxy *proxy, const char *method, const Target *target,
                  Head *answer);
