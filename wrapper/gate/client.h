/* The gate, as seen by scopeshelf's own commands inside a sandbox. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/filter.h"

/* The running gate's verdict, which knows the name's addresses. False if it cannot be asked. */
bool gate_ask(const Target *target, HostOutcome *outcome);

/* A blocking socket that leads to the host through the proxy, or -1. */
int gate_connect(const char *name, const char *port, Error *error);
/* Joins standard input and output to a host: ssh's ProxyCommand, where only the proxy exists. */
bool gate_tunnel(const char *name, const char *port, Error *error);
