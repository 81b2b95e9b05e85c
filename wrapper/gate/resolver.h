/*
 * Direct connections, for a sandbox with a network of its own. The resolver gives each name an
 * address in 127.64.0.0/10 and listens there, so the address tells the gate which name is meant.
 * No query is passed on to a real name server.
 */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

typedef struct Resolver Resolver;

/* With `asks`, unlisted names resolve too, so that a card can ask. NULL and errno on failure. */
Resolver *resolver_new(struct event_base *loop, bool asks);
/* Opens the listeners that a changed filter needs. */
void resolver_update(Resolver *resolver);
