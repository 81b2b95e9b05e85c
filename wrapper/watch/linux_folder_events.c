#include "wrapper/watch/folder_events.h"

#include <sys/inotify.h>

#include "base/path.h"
#include "base/text.h"
#include "wrapper/mounts/linux_inotify.h"

enum {
    WRITES = IN_CREATE | IN_MOVE | IN_DELETE | IN_CLOSE_WRITE | IN_ATTRIB,
    MAX_READS = 16
};

typedef struct {
    int watch;
    char *name; /* empty for any */
} Interest;

struct FolderEvents {
    int fd;
    Interest *items;
    size_t count;
};

FolderEvents *folder_events_open(void)
{
    const int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return fd >= 0 ? NEW(FolderEvents, .fd = fd) : NULL;
}

int folder_events_descriptor(const FolderEvents *events)
{
    return events->fd;
}

static void forget_interests(FolderEvents *events)
{
    EACH(interest, events)
        free(interest->name);
    free(events->items);
    *events = (FolderEvents){.fd = events->fd};
}

static bool watch_path(FolderEvents *events, const char *path)
{
    autofree char *folder = path_parent(path);
    const int watch = inotify_add_watch(events->fd, folder, WRITES | IN_ONLYDIR | IN_DONT_FOLLOW);
    if (watch >= 0)
        PUSH(events, (Interest){watch, xstrdup(path_name(path))});
    return watch >= 0 || ((errno == ENOENT || errno == ENOTDIR) && watch_path(events, folder));
}

bool folder_events_watch(FolderEvents *events, const List *paths)
{
    bool complete = true;
    forget_interests(events);
    EACH(path, paths)
        complete &= watch_path(events, *path);
    return complete;
}

static bool concerns(const FolderEvents *events, const struct inotify_event *event,
                     const char *name)
{
    EACH(interest, events)
        if (interest->watch == event->wd &&
            (*interest->name == '\0' || text_equal(interest->name, name)))
            return true;
    return (event->mask & IN_Q_OVERFLOW) != 0;
}

bool folder_events_read(FolderEvents *events)
{
    bool concerned = false;
    char bytes[8192];
    ssize_t got;
    for (int reads = 0; reads < MAX_READS && (got = read(events->fd, bytes, sizeof bytes)) > 0;
         reads++) {
        struct inotify_event event;
        for (size_t at = 0; at < (size_t)got && !concerned; at += sizeof event + event.len) {
            memcpy(&event, bytes + at, sizeof event);
            concerned = concerns(events, &event, event.len > 0 ? bytes + at + sizeof event : "");
        }
    }
    return concerned;
}

void folder_events_close(FolderEvents *events)
{
    if (events == NULL)
        return;
    forget_interests(events);
    inotify_close(&(Inotify){.fd = events->fd});
    free(events);
}
