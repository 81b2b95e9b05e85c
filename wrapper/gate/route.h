/* The only way out of the gate: it keeps the filter, judges each target, and connects to it. */
#pragma once

#include "wrapper/gate/connection.h"
#include "wrapper/gate/upstream_proxy.h"
#include "wrapper/scope/secret.h"

typedef struct {
    HostOutcome outcome;
    bool by_wildcard;
    bool by_any;        /* that wildcard is "*" */
    const Proxy *proxy; /* the upstream proxy on the way; NULL if there is none */
    char *failure;      /* why an allowed target could not be reached; NULL if it could */
} Route;

#define autoroute AUTO(route_free) Route
void route_free(Route *route);

/* These three are for the main thread. A new filter breaks the connections that it denies. */
bool route_read_upstream(const List *environment);
void route_set_filter(Filter new_filter);
const Filter *route_filter(void);

/*
 * Judges the target, which may wait for the user, and connects the connection's server to it.
 * Without `tunnel`, the server may be an upstream proxy, or be kept from the previous request.
 */
bool route_open(Connection *connection, const Target *target, bool tunnel, Route *route);
/* The verdict that route_open() would come to, without asking, reporting or connecting. */
HostOutcome route_verdict(const Target *target);

/* Tells the supervisor of a refusal. Gives a socket on which its Answer arrives, or -1. */
int route_report(const Target *target, HostOutcome outcome);
/* Tells the supervisor of a lookup, and for an allowed name also of the next connection to it. */
void route_report_lookup(const Target *target, HostOutcome outcome);
void route_report_server(uint16_t port);
/* Tells it once for each host. */
void route_report_fault(const Target *target, SecretFault fault);
