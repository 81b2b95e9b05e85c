/* The sockets on which the gate accepts connections, and how it shares out its descriptors. */
#pragma once

#include "wrapper/gate/connection.h"

typedef struct {
    struct event_base *loop;
    bool in_netns; /* they are in the sandbox's own network */
    struct Listener **items;
    size_t count;
} Listeners;

/* Raises the limit on descriptors as far as is useful. Call it before the gate is confined. */
void listeners_raise_limit(void);
/* How many listeners the resolver may have, so that connections keep most of the descriptors. */
size_t listeners_max_for_names(void);

/* Takes `fd`, and has `serve` called for each connection to it. False if `fd` is negative. */
bool listeners_add(Listeners *listeners, int fd, Service *serve, Target target);
bool listeners_have(const Listeners *listeners, Service *serve, uint16_t port);
/* Closes this service's listeners on other ports, and breaks their connections. */
void listeners_keep_only(Listeners *listeners, Service *serve, const Ports *ports);
void listeners_close(Listeners *listeners);
