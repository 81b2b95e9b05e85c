/* The HTTP proxy. It finds the end of every message, so that each request gets its own verdict. */
#pragma once

#include "wrapper/gate/route.h"

/* Each request must carry `credentials`, unless that is NULL. */
void serve_http(Connection *connection, const char *credentials);
/* Tells an HTTP client why its target was refused or could not be reached. */
void serve_http_refusal(const Connection *connection, const Route *route);
