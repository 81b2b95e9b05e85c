/* The entrances. Each serves one connection, in that connection's thread. */
#pragma once

#include "wrapper/gate/route.h"

/* How long a client of the proxy has to say what it wants. */
enum {
    HANDSHAKE_MILLISECONDS = 30000
};

/* SOCKS5 or HTTP, by the first byte. */
void serve_proxy(Connection *connection);
void serve_http(Connection *connection);
/* These have their target from the listener. */
void serve_direct(Connection *connection);
void serve_host_port(Connection *connection);
void serve_published(Connection *connection);

/* Whether the gate asks for no credentials, or for these. They may be NULL. */
bool serve_admits(const Gate *gate, const char *credentials);
/* Answers an HTTP client with why it has no route. */
void serve_refusal(const Connection *connection, const Route *route);
