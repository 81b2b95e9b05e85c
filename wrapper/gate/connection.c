#include "wrapper/gate/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>

#include "wrapper/gate/peer.h"
#include "wrapper/gate/socket.h"

#ifndef TCP_KEEPIDLE
#define TCP_KEEPIDLE TCP_KEEPALIVE
#endif

enum {
    MAX_CONNECTIONS = 2048,
    MAX_THREADS = 2 * MAX_CONNECTIONS,
    STACK_BYTES = 256 << 10,
    IDLE_SECONDS = 60,
    DRAIN_MILLISECONDS = 60000,
    SWEEP_MILLISECONDS = 500,
    GRACE_SWEEPS = 3 /* for what a client sent just before it left to get through */
};

static const struct timeval sweep_interval = {0, SWEEP_MILLISECONDS * 1000L};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, Connection) connections;
static size_t connection_count;
static size_t broken_count; /* their threads are about to end, or wait for a lookup to return */

/* These two belong to the main thread. */
static struct event *sweep_timer;
static bool crowded; /* a client has had to wait since the last sweep */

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
    broken_count -= connection->broken;
    pthread_mutex_unlock(&lock);
    close_descriptor(&connection->client);
    close_descriptor(&connection->server);
    free(connection);
}

static void *run(void *context)
{
    Connection *connection = context;
    socket_prepare(connection->client);
    /* Where peer.h cannot tell that a client has gone, a keep-alive probe finds out at last. */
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

/* Wakes the connection's thread, whatever socket it waits for. The caller holds the lock. */
static void break_connection(Connection *connection)
{
    socket_reset_on_close(connection->server);
    shutdown(connection->server, SHUT_RDWR);
    shutdown(connection->client, SHUT_RDWR);
    connection->sending = false;
    broken_count += !connection->broken;
    connection->broken = true;
}

/* The caller holds the lock. The state is unknown only for a client that has closed its side. */
static PeerState client_state(const Connection *connection)
{
    /* The FIN of a client that has closed may be stuck behind bytes that the gate has not read. */
    if (poll(&(struct pollfd){connection->client, POLLIN, 0}, 1, 0) <= 0)
        return PEER_OPEN;
    const PeerState state = peer_state(connection->client, connection->in_netns);
    return state == PEER_UNKNOWN && !socket_has_ended(connection->client) ? PEER_OPEN : state;
}

bool connection_client_has_left(const Connection *connection)
{
    pthread_mutex_lock(&lock);
    const PeerState state = client_state(connection);
    pthread_mutex_unlock(&lock);
    return state != PEER_OPEN;
}

/* Ends a connection whose client has left, but not before what the client sent has gone out. */
static void sweep_connection(Connection *connection)
{
    const PeerState state = connection->broken ? PEER_OPEN : client_state(connection);
    if (state == PEER_OPEN)
        return;
    const bool grace_over = ++connection->sweeps_since_left > GRACE_SWEEPS;
    const bool all_read = socket_is_at_end(connection->client);
    if (grace_over && (crowded || (state == PEER_CLOSED && all_read && connection->server < 0))) {
        break_connection(connection);
    } else if (state == PEER_UNKNOWN) {
        /* The server gets the half-close, as on a direct connection. A tunnel does so itself. */
        if (all_read && connection->awaits_response)
            shutdown(connection->server, SHUT_WR);
    } else if (connection->server >= 0) {
        socket_set_send_timeout(connection->server, DRAIN_MILLISECONDS);
        if (all_read || connection->awaits_response)
            shutdown(connection->client, SHUT_RDWR);
    }
}

static void sweep(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    pthread_mutex_lock(&lock);
    for (Connection *next = LIST_FIRST(&connections); next; next = LIST_NEXT(next, siblings))
        sweep_connection(next);
    if (connection_count > 0)
        evtimer_add(sweep_timer, &sweep_interval);
    pthread_mutex_unlock(&lock);
    crowded = false;
}

static bool any_client_has_left(void)
{
    for (Connection *next = LIST_FIRST(&connections); next; next = LIST_NEXT(next, siblings))
        if (!next->broken && client_state(next) != PEER_OPEN)
            return true;
    return false;
}

Room connections_room(size_t affordable)
{
    Room room = ROOM_NOW;
    pthread_mutex_lock(&lock);
    if (connection_count >= MIN(affordable, MAX_THREADS))
        room = ROOM_LATER;
    else if (connection_count - broken_count >= MAX_CONNECTIONS)
        room = crowded || any_client_has_left() ? ROOM_LATER : ROOM_NONE;
    pthread_mutex_unlock(&lock);
    crowded |= room == ROOM_LATER;
    return room;
}

void connection_start(struct event_base *loop, Connection *connection)
{
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&connections, connection, siblings);
    connection_count++;
    pthread_mutex_unlock(&lock);
    if (!start_thread(connection)) {
        socket_reset_on_close(connection->client);
        connection_free(connection);
    }
    if (sweep_timer == NULL)
        sweep_timer = evtimer_new(loop, sweep, NULL);
    if (!evtimer_pending(sweep_timer, NULL))
        evtimer_add(sweep_timer, &sweep_interval);
}

void connections_break_denied(const Filter *filter)
{
    pthread_mutex_lock(&lock);
    for (Connection *next = LIST_FIRST(&connections); next; next = LIST_NEXT(next, siblings))
        if (*next->target.name != '\0' && next->server >= 0 &&
            filter_decide(filter, &next->target).outcome == HOST_DENIED)
            break_connection(next);
    pthread_mutex_unlock(&lock);
}

void connections_break_port(Service *serve, uint16_t port)
{
    pthread_mutex_lock(&lock);
    for (Connection *next = LIST_FIRST(&connections); next; next = LIST_NEXT(next, siblings))
        if (next->serve == serve && next->target.port == port)
            break_connection(next);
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
    int64_t swept = 0;
    crowded = false;
    for (int64_t waited = 0;
         any_sending(waited >= DRAIN_MILLISECONDS) && waited < DRAIN_MILLISECONDS;
         waited = clock_milliseconds() - start) {
        poll(NULL, 0, (int)MIN(1 + waited / 10, SWEEP_MILLISECONDS));
        if (waited - swept >= SWEEP_MILLISECONDS) {
            sweep(-1, 0, NULL);
            swept = waited;
        }
    }
}
