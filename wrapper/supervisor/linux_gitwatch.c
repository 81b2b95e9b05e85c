#include "wrapper/supervisor/gitwatch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "wrapper/init/protocol.h"

struct GitWatch {
    int fd;

    struct event *readable;
    void (*on_refusal)(void *context); /* NULL once called */
    void *context;
};

static void on_events(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    GitWatch *watch = context;
    char bytes[4096];
    for (ssize_t got; watch->on_refusal != NULL && (got = read(fd, bytes, sizeof bytes)) > 0;) {
        struct inotify_event event;
        for (size_t at = 0; at < (size_t)got && watch->on_refusal != NULL;
             at += sizeof event + event.len) {
            memcpy(&event, bytes + at, sizeof event);
            if (event.len > 0 && text_equal(bytes + at + sizeof event, "config.lock")) {
                watch->on_refusal(watch->context);
                watch->on_refusal = NULL;
                event_del(watch->readable);
            }
        }
    }
}

GitWatch *gitwatch_new(struct event_base *loop, const Scope *scope,
                       void (*on_refusal)(void *context), void *context)
{
    GitWatch watch = {.fd = -1, .on_refusal = on_refusal, .context = context};
    EACH(rule, &scope->rules) {
        if (rule->purpose != PURPOSE_GIT_CONFIG || !text_ends(rule->path, "/config") ||
            scope_decide(scope, rule->path).zone != ZONE_PROTECTED)
            continue;
        if (watch.fd < 0 && (watch.fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0)
            return NULL;
        autofree char *folder = path_parent(rule->path);
        inotify_add_watch(watch.fd, folder, IN_DELETE | IN_DONT_FOLLOW);
    }
    if (watch.fd < 0)
        return NULL;
    GitWatch *result = xmalloc(sizeof *result);
    *result = watch;
    result->readable = event_new(loop, watch.fd, EV_READ | EV_PERSIST, on_events, result);
    event_add(result->readable, NULL);
    return result;
}

/*
 * The last close of an inotify descriptor waits for a grace period, as long as a whole start takes.
 * Left in flight on a socket that holds itself, it is closed by the kernel's socket collector.
 */
static void close_without_waiting(int fd)
{
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        message_send_descriptor(ends[0], MESSAGE_DESCRIPTOR, 0, fd);
        message_send_descriptor(ends[0], MESSAGE_DESCRIPTOR, 0, ends[1]);
    }
    close(fd);
    close_descriptor(&ends[1]);
    close_descriptor(&ends[0]);
}

void gitwatch_free(GitWatch *watch)
{
    if (watch == NULL)
        return;
    on_events(watch->fd, EV_READ, watch);
    event_free(watch->readable);
    close_without_waiting(watch->fd);
    free(watch);
}
