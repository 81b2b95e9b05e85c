#include "wrapper/supervisor/gitwatch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"

struct GitWatch {
    int fd;
    struct {
        int *items;
        size_t count;
    } folders;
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
        PUSH(&watch.folders, inotify_add_watch(watch.fd, folder, IN_DELETE | IN_DONT_FOLLOW));
    }
    if (watch.fd < 0)
        return NULL;
    GitWatch *result = xmalloc(sizeof *result);
    *result = watch;
    result->readable = event_new(loop, watch.fd, EV_READ | EV_PERSIST, on_events, result);
    event_add(result->readable, NULL);
    return result;
}

void gitwatch_free(GitWatch *watch)
{
    if (watch == NULL)
        return;
    on_events(watch->fd, EV_READ, watch);
    /* Closed with watches still on it, the descriptor waits some 8 ms for the kernel. */
    EACH(folder, &watch->folders)
        inotify_rm_watch(watch->fd, *folder);
    event_free(watch->readable);
    close(watch->fd);
    free(watch->folders.items);
    free(watch);
}
