/* Listeners, and the life of the connections that they accept. */
#pragma once

#include "wrapper/gate/state.h"

enum {
    MAX_CONNECTIONS = 2048
};

typedef struct Listener Listener;

/* Has `serve` called in a new thread for each connection. Takes `fd`; `target` may be NULL. */
Listener *listener_new(Gate *gate, int fd, Service *serve, const Target *target);
void listener_free(Listener *listener);

/* Closes the connection's server, if it has one, and takes `fd` in its place. */
void connection_set_server(Connection *connection, int fd);

/* Replaces the filter, and breaks the connections that the new one denies. */
void connections_refilter(Gate *gate, Filter filter);
/* Passes on what the sandbox wrote last, as a kernel would. After a minute, the rest is reset. */
void connections_drain(Gate *gate);
