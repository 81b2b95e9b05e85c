/* The gate's connections. Each has a thread of its own, and ends when its client has left. */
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
    bool in_netns;               /* the client is in the sandbox's own network */
    atomic_bool sending;         /* bytes from the sandbox may still be on their way */
    atomic_bool awaits_response; /* an HTTP request has gone out whole */

    /* Only connection.c uses the rest. */
    unsigned sweeps_since_left;
    bool broken;
    LIST_ENTRY(Connection) siblings;
};

typedef enum {
    ROOM_NOW,
    ROOM_LATER,
    ROOM_NONE
} Room;

/* Whether there is room for one more, if the descriptors suffice for `affordable` connections. */
Room connections_room(size_t affordable);
/* Takes the connection, and calls its service in a new thread. */
void connection_start(struct event_base *loop, Connection *connection);

/* Whether the client has closed its socket. Where that is unknown, a half-close counts too. */
bool connection_client_has_left(const Connection *connection);
void connection_set_target(Connection *connection, const Target *target);
/* Closes the connection's server, if it has one, and takes `fd` in its place. */
void connection_set_server(Connection *connection, int fd);

void connections_break_denied(const Filter *filter);
void connections_break_port(Service *serve, uint16_t port);
/* Passes on what the sandbox wrote last, as a kernel would. After a minute, the rest is reset. */
void connections_drain(void);
