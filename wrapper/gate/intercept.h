/* Opens the TLS of connections to the hosts of secrets, and of no others. */
#pragma once

#include "wrapper/gate/connection.h"

/* These three come before the first connection. The text is that of credentials_add(). */
bool intercept_add_key(const char *text);
void intercept_add_root(const char *certificate);
/* Gives the certificate that the sandbox must trust, as PEM, or NULL. */
char *intercept_prepare(void);

/* Carries a connection whose server is connected, until it ends. */
void intercept_or_tunnel(Connection *connection);
