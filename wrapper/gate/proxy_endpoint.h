/* Where a sandbox finds the gate's proxy, and how its programs are told. */
#pragma once

#include "base/error.h"

#define PROXY_USER "scopeshelf"
#define TUNNEL_COMMAND "--tunnel"

typedef struct {
    const char *address;
    uint16_t port;
    int listener;   /* on the machine's loopback; -1 if the gate listens in the sandbox's own */
    char *password; /* other users can reach that listener; NULL without one */
} ProxyEndpoint;

bool proxy_endpoint_open(ProxyEndpoint *endpoint, bool on_machine, Error *error);
void proxy_endpoint_free(ProxyEndpoint *endpoint);

/* Sets HTTP_PROXY and its kin. */
void proxy_endpoint_announce(const ProxyEndpoint *endpoint, List *environment);
