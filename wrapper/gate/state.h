/*
 * What the gate's threads share. The main thread accepts and resolves; each connection has
 * its own.
 */
#pragma once

#include <event2/event.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "wrapper/gate/upstream_proxy.h"
#include "wrapper/scope/filter.h"

typedef struct Gate Gate;
typedef struct Connection Connection;
typedef void Service(Connection *connection);

struct Connection {
    Gate *gate;
    Service *serve;
    int client;
    int server; /* -1 until it is dialled; changed only under the lock, as is the next */
    Target target;
    atomic_bool sending; /* bytes from the sandbox may still be on their way */
    LIST_ENTRY(Connection) siblings;
};

struct Gate {
    struct event_base *loop;
    UpstreamProxies upstream;
    char *credentials; /* that the proxy entrance asks for; NULL if only the sandbox can reach it */
    bool asks;         /* the supervisor may put an unlisted host to the user */

    pthread_mutex_t lock;
    Filter filter;
    List looked_up; /* allowed names whose first lookup no connection has followed yet */
    LIST_HEAD(, Connection) connections;
    size_t connection_count;
};
