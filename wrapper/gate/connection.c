#include "wrapper/gate/connection.h"

#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>

#include "wrapper/gate/socket.h"

#include <netinet/tcp.h>

#ifndef TCP_KEEPIDLE
#define TCP_KEEPIDLE TCP_KEEPALIVE
#endif

enum {
    STACK_BYTES = 256 << 10,
    IDLE_SECONDS = 60,
    DRAIN_MILLISECONDS = 60000,
    RETRY_MILLISECONDS = 10
};

struct Listener {
    Gate *gate;
    Service *serve;
    Target target;
    struct event *readable;
};

void connection_set_server(Connection *connection, int fd)
{
    pthread_mutex_lock(&connection->gate->lock);
    close_descriptor(&connection->server);
    connection->server = fd;
    /* It may have been revoked while it was being dialled. */
    if (fd >= 0 &&
        filter_decide(&connection->gate->filter, &connection->target).outcome == HOST_DENIED)
        shutdown(fd, SHUT_RDWR);
    pthread_mutex_unlock(&connection->gate->lock);
}

static void connection_free(Connection *connection)
{
    Gate *gate = connection->gate;
    pthread_mutex_lock(&gate->lock);
    LIST_REMOVE(connection, siblings);
    gate->connection_count--;
    pthread_mutex_unlock(&gate->lock);
    close_descriptor(&connection->client);
    close_descriptor(&connection->server);
    free(connection);
}

static void *run(void *context)
{
    Connection *connection = context;
    socket_prepare(connection->client);
    /* Only a probe tells a client that is gone from one that has half-closed. */
    setsockopt(connection->client, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(connection->client, IPPROTO_TCP, TCP_KEEPIDLE, &(int){IDLE_SECONDS}, sizeof(int));
    connection->serve(connection);
    connection_free(connection);
    return NULL;
}

static bool start_thread(Connection *connection)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    const bool started = pthread_create(&thread, &attributes, run, connection) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void on_connection(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    const Listener *listener = context;
    Gate *gate = listener->gate;
    const int client = accept(fd, NULL, NULL);
    if (client < 0) {
        poll(NULL, 0, errno == EMFILE || errno == ENFILE ? RETRY_MILLISECONDS : 0);
        return;
    }

    Connection *connection = xmalloc(sizeof *connection);
    *connection =
        (Connection){gate, listener->serve, client, -1, listener->target, .sending = true};
    pthread_mutex_lock(&gate->lock);
    LIST_INSERT_HEAD(&gate->connections, connection, siblings);
    const bool has_room = ++gate->connection_count <= MAX_CONNECTIONS;
    pthread_mutex_unlock(&gate->lock);
    if (!has_room || !start_thread(connection)) {
        socket_reset_on_close(client);
        connection_free(connection);
    }
}

Listener *listener_new(Gate *gate, int fd, Service *serve, const Target *target)
{
    Listener *listener = xmalloc(sizeof *listener);
    *listener =
        (Listener){gate, serve, target ? *target : (Target){.port = 0},
                   event_new(gate->loop, fd, EV_READ | EV_PERSIST, on_connection, listener)};
    event_add(listener->readable, NULL);
    return listener;
}

void listener_free(Listener *listener)
{
    const int fd = event_get_fd(listener->readable);
    event_free(listener->readable);
    close(fd);
    free(listener);
}

void connections_refilter(Gate *gate, Filter filter)
{
    pthread_mutex_lock(&gate->lock);
    filter_free(&gate->filter);
    gate->filter = filter;
    for (Connection *next = LIST_FIRST(&gate->connections); next != NULL;
         next = LIST_NEXT(next, siblings)) {
        if (*next->target.name == '\0' || next->server < 0 ||
            filter_decide(&filter, &next->target).outcome != HOST_DENIED)
            continue;
        socket_reset_on_close(next->server);
        shutdown(next->server, SHUT_RDWR);
        shutdown(next->client, SHUT_RDWR);
    }
    pthread_mutex_unlock(&gate->lock);
}

static bool any_sending(Gate *gate, bool give_up)
{
    bool found = false;
    pthread_mutex_lock(&gate->lock);
    for (Connection *next = LIST_FIRST(&gate->connections); next != NULL;
         next = LIST_NEXT(next, siblings)) {
        found |= next->sending;
        if (give_up && next->sending) {
            socket_reset_on_close(next->client);
            socket_reset_on_close(next->server);
        }
    }
    pthread_mutex_unlock(&gate->lock);
    return found;
}

void connections_drain(Gate *gate)
{
    const int64_t start = clock_milliseconds();
    for (int64_t waited = 0;
         any_sending(gate, waited >= DRAIN_MILLISECONDS) && waited < DRAIN_MILLISECONDS;
         waited = clock_milliseconds() - start)
        poll(NULL, 0, (int)(1 + waited / 10));
}
