#include "wrapper/gate/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>

#include "wrapper/gate/socket.h"

#ifndef TCP_KEEPIDLE
#define TCP_KEEPIDLE TCP_KEEPALIVE
#endif

enum {
    MAX_CONNECTIONS = 2048,
    STACK_BYTES = 256 << 10,
    IDLE_SECONDS = 60,
    DRAIN_MILLISECONDS = 60000,
    RETRY_MILLISECONDS = 10
};

typedef struct Listener {
    Service *serve;
    Target target;
    struct event *readable;
} Listener;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, Connection) connections;
static size_t connection_count;

void connection_set_target(Connection *connection, const Target *target)
{
    pthread_mutex_lock(&lock);
    connection->target = *target;
    pthread_mutex_unlock(&lock);
}

void connection_set_server(Connection *connection, int fd)
{
    pthread_mutex_lock(&lock);
    close_descriptor(&connection->server);
    connection->server = fd;
    pthread_mutex_unlock(&lock);
}

static void connection_free(Connection *connection)
{
    pthread_mutex_lock(&lock);
    LIST_REMOVE(connection, siblings);
    connection_count--;
    pthread_mutex_unlock(&lock);
    close_descriptor(&connection->client);
    close_descriptor(&connection->server);
    free(connection);
}

static void *run(void *context)
{
    Connection *connection = context;
    socket_prepare(connection->client);
    /* Only a keep-alive probe can tell a client that is gone from one that has half-closed. */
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
    const int client = accept(fd, NULL, NULL);
    if (client < 0) {
        poll(NULL, 0, errno == EMFILE || errno == ENFILE ? RETRY_MILLISECONDS : 0);
        return;
    }

    Connection *connection =
        NEW(Connection, listener->serve, client, -1, listener->target, .sending = true);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&connections, connection, siblings);
    const bool has_room = ++connection_count <= MAX_CONNECTIONS;
    pthread_mutex_unlock(&lock);
    if (!has_room || !start_thread(connection)) {
        socket_reset_on_close(client);
        connection_free(connection);
    }
}

bool listeners_add(Listeners *listeners, struct event_base *loop, int fd, Service *serve,
                   Target target)
{
    if (fd < 0)
        return false;
    Listener *listener = NEW(Listener, serve, .target = target);
    listener->readable = event_new(loop, fd, EV_READ | EV_PERSIST, on_connection, listener);
    PUSH(listeners, listener);
    return event_add(listener->readable, NULL) == 0;
}

void listeners_close(Listeners *listeners)
{
    EACH(listener, listeners) {
        const int fd = event_get_fd((*listener)->readable);
        event_free((*listener)->readable);
        close(fd);
        free(*listener);
    }
    free(listeners->items);
}

void connections_break_denied(const Filter *filter)
{
    pthread_mutex_lock(&lock);
    for (Connection *next = LIST_FIRST(&connections); next; next = LIST_NEXT(next, siblings)) {
        if (*next->target.name == '\0' || next->server < 0 ||
            filter_decide(filter, &next->target).outcome != HOST_DENIED)
            continue;
        socket_reset_on_close(next->server);
        shutdown(next->server, SHUT_RDWR);
        shutdown(next->client, SHUT_RDWR);
    }
    pthread_mutex_unlock(&lock);
}

static bool any_sending(bool give_up)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (Connection *next = LIST_FIRST(&connections); next; next = LIST_NEXT(next, siblings)) {
        found |= next->sending;
        if (give_up && next->sending) {
            socket_reset_on_close(next->client);
            socket_reset_on_close(next->server);
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void connections_drain(void)
{
    const int64_t start = clock_milliseconds();
    for (int64_t waited = 0;
         any_sending(waited >= DRAIN_MILLISECONDS) && waited < DRAIN_MILLISECONDS;
         waited = clock_milliseconds() - start)
        poll(NULL, 0, (int)(1 + waited / 10));
}
