/* The gate, as seen by scopeshelf's own commands inside a sandbox. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/filter.h"

/* Asks the running gate, which also judges the name's addresses. False if it cannot be asked. */
bool gate_ask(const Target *target, HostOutcome *outcome);

/* A blocking socket that leads to the host through the proxy, or -1. */
int gate_connect(const char *name, const char *port, Error *error);
/* Joins standard input and output to a host, as ssh's ProxyCommand on macOS. */
bool gate_tunnel(const char *name, const char *port, Error *error);
