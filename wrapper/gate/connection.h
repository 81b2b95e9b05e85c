/* Listeners, and the connections that they accept. Each connection has a thread of its own. */
#pragma once

#include <event2/event.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "wrapper/scope/filter.h"

typedef struct Connection Connection;
typedef void Service(Connection *connection);

/* The main thread reads `server` and `target` too, so change them with the functions below. */
struct Connection {
    Service *serve;
    int client;
    int server; /* -1 until it is connected */
    Target target;
    atomic_bool sending; /* bytes from the sandbox may still be on their way */
    LIST_ENTRY(Connection) siblings;
};

typedef struct {
    struct Listener **items;
    size_t count;
} Listeners;

/* Takes `fd`, and has `serve` called for each connection to it. False if `fd` is negative. */
bool listeners_add(Listeners *listeners, struct event_base *loop, int fd, Service *serve,
                   Target target);
void listeners_close(Listeners *listeners);

void connection_set_target(Connection *connection, const Target *target);
/* Closes the connection's server, if it has one, and takes `fd` in its place. */
void connection_set_server(Connection *connection, int fd);

void connections_break_denied(const Filter *filter);
/* Passes on what the sandbox wrote last, as a kernel would. After a minute, the rest is reset. */
void connections_drain(void);
