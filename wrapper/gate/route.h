/* The one way out: every entrance hands its target to these. */
#pragma once

#include "wrapper/gate/state.h"

typedef struct {
    HostOutcome outcome;
    bool by_wildcard;
    const Proxy *proxy; /* that the server is; NULL if it is the target itself */
    char *failure;      /* why an allowed target could not be reached; NULL if it could */
} Route;

#define autoroute AUTO(route_free) Route
void route_free(Route *route);

/* Judges the target, which may wait for the user. True if it is allowed. */
bool route_judge(Connection *connection, const Target *target, Route *route);
/*
 * Connects the connection's server to the allowed target. Without `tunnel`, a proxy may
 * stand in.
 */
bool route_dial(Connection *connection, bool tunnel, Route *route);
/* The verdict that those two would come to, but without asking, reporting or connecting. */
HostOutcome route_foresee(Gate *gate, const Target *target);

/* Tells the supervisor of a refusal. Gives a socket for its Answer, or -1. */
int route_report(const Target *target, HostOutcome outcome);
