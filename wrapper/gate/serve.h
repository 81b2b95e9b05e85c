/* What the gate does with a connection, for each kind of listener. */
#pragma once

#include "wrapper/gate/connection.h"

/* Makes the proxy ask for this "user:password". Call it before the first connection. */
void serve_require_login(const char *login);
/* Speaks SOCKS5 or HTTP, depending on the first byte. */
void serve_proxy(Connection *connection);
/* These three have their target from the listener. */
void serve_direct(Connection *connection);
void serve_host_port(Connection *connection);
void serve_published(Connection *connection);
