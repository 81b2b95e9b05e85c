/* Where a sandbox finds the gate's proxy, and how its programs are told. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* The proxy in the sandbox's own network. No program there can bind a port below 1024. */
#define GATE_OWN_ADDRESS "127.64.0.1"
#define GATE_OWN_PORT 888
/* How `why` asks the proxy for a HostOutcome. */
#define GATE_VERDICT_METHOD "WHY"
#define GATE_VERDICT_FIELD "Scopeshelf-Verdict"

#define PROXY_USER "scopeshelf"
#define TUNNEL_COMMAND "--tunnel"

typedef struct {
    const char *address;
    uint16_t port;
    int listener;   /* on the machine's loopback; -1 if the gate listens in the sandbox's own */
    char *password; /* keeps other users of the machine out; NULL without `listener` */
} ProxyEndpoint;

bool proxy_endpoint_open(ProxyEndpoint *endpoint, bool on_machine, Error *error);
void proxy_endpoint_free(ProxyEndpoint *endpoint);

/* Sets HTTP_PROXY and the other variables that lead programs to the proxy. */
void proxy_endpoint_announce(const ProxyEndpoint *endpoint, const Scope *scope, List *environment);
