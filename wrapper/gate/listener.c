#include "wrapper/gate/listener.h"

#include <sys/resource.h>

#include "wrapper/gate/socket.h"

/* macOS defines it, and refuses a higher limit. */
#ifndef OPEN_MAX
#define OPEN_MAX 65536
#endif

enum {
    FIXED_DESCRIPTORS = 28 /* the channels, the event loop and the pipes of linux_flow.c */
};

static const struct timeval pause_time = {0, 50000};

typedef struct Listener {
    Service *serve;
    Target target;
    bool in_netns;
    struct event *readable;
    struct event *pause_over;
} Listener;

static size_t descriptor_limit;
static size_t listener_count;

void listeners_raise_limit(void)
{
    struct rlimit files = {OPEN_MAX, OPEN_MAX};
    getrlimit(RLIMIT_NOFILE, &files);
    const struct rlimit raised = {MIN(files.rlim_max, OPEN_MAX), files.rlim_max};
    descriptor_limit = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur;
}

size_t listeners_max_for_names(void)
{
    return descriptor_limit / 3;
}

/* A connection has two descriptors. A share is set aside for those that briefly need more. */
static size_t affordable_connections(void)
{
    const size_t taken = FIXED_DESCRIPTORS + descriptor_limit / 32 + listener_count;
    return descriptor_limit > taken + 2 ? (descriptor_limit - taken) / 2 : 1;
}

static void on_pause_over(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    const Listener *listener = context;
    event_add(listener->readable, NULL);
}

static void on_connection(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    const Listener *listener = context;
    const Room room = connections_room(affordable_connections());
    const int client = room == ROOM_LATER ? -1 : accept(fd, NULL, NULL);
    if (client < 0) {
        /* The client stays in the queue, so without a pause the loop would spin. */
        event_del(listener->readable);
        evtimer_add(listener->pause_over, &pause_time);
    } else if (room == ROOM_NONE) {
        socket_reset_on_close(client);
        close(client);
    } else {
        connection_start(event_get_base(listener->readable),
                         NEW(Connection, listener->serve, client, -1, listener->target,
                             .in_netns = listener->in_netns, .sending = true));
    }
}

bool listeners_add(Listeners *listeners, int fd, Service *serve, Target target)
{
    if (fd < 0)
        return false;
    Listener *listener = NEW(Listener, serve, target, .in_netns = listeners->in_netns);
    listener->readable =
        event_new(listeners->loop, fd, EV_READ | EV_PERSIST, on_connection, listener);
    listener->pause_over = evtimer_new(listeners->loop, on_pause_over, listener);
    PUSH(listeners, listener);
    listener_count++;
    return event_add(listener->readable, NULL) == 0;
}

static void listener_free(Listener *listener)
{
    const int fd = event_get_fd(listener->readable);
    event_free(listener->readable);
    event_free(listener->pause_over);
    close(fd);
    free(listener);
    listener_count--;
}

bool listeners_have(const Listeners *listeners, Service *serve, uint16_t port)
{
    EACH(listener, listeners)
        if ((*listener)->serve == serve && (*listener)->target.port == port)
            return true;
    return false;
}

void listeners_keep_only(Listeners *listeners, Service *serve, const Ports *ports)
{
    for (size_t i = listeners->count; i-- > 0;) {
        Listener *listener = listeners->items[i];
        if (listener->serve != serve || ports_have(ports, listener->target.port))
            continue;
        connections_break_port(serve, listener->target.port);
        listener_free(listener);
        listeners->items[i] = listeners->items[--listeners->count];
    }
}

void listeners_close(Listeners *listeners)
{
    EACH(listener, listeners)
        listener_free(*listener);
    free(listeners->items);
}
