/* kqueue needs a descriptor for each file, and does not say which name in a folder has changed. */
#include "wrapper/watch/folder_events.h"

#include <dirent.h>
#include <sys/event.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    WRITES = NOTE_WRITE | NOTE_EXTEND | NOTE_DELETE | NOTE_RENAME,
    MAX_DESCRIPTORS = 96 /* a process starts with a limit of 256 */
};

struct FolderEvents {
    int fd;
    int *items;
    size_t count;
};

FolderEvents *folder_events_open(void)
{
    const int fd = kqueue();
    return fd >= 0 ? NEW(FolderEvents, .fd = fd) : NULL;
}

int folder_events_descriptor(const FolderEvents *events)
{
    return events->fd;
}

static void close_files(FolderEvents *events)
{
    EACH(file, events)
        close_descriptor(file);
    free(events->items);
    *events = (FolderEvents){.fd = events->fd};
}

static bool watch_file(FolderEvents *events, const char *path)
{
    if (events->count == MAX_DESCRIPTORS)
        return false;
    const int fd = open(path, O_EVTONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    autofree char *folder = path_parent(path);
    if (fd < 0)
        return errno == ELOOP || (errno == ENOENT && watch_file(events, folder));
    PUSH(events, fd);
    struct kevent change;
    EV_SET(&change, fd, EVFILT_VNODE, EV_ADD | EV_CLEAR, WRITES, 0, NULL);
    return kevent(events->fd, &change, 1, NULL, 0, NULL) == 0;
}

bool folder_events_watch(FolderEvents *events, const List *paths)
{
    bool complete = true;
    close_files(events);
    EACH(path, paths) {
        autolist names = text_ends(*path, "/") ? folder_list(*path, DT_REG) : (List){0};
        complete &= watch_file(events, *path);
        EACH(name, &names) {
            autofree char *file = xasprintf("%s%s", *path, *name);
            complete &= text_ends(file, ".sample") || watch_file(events, file);
        }
    }
    return complete;
}

bool folder_events_read(FolderEvents *events)
{
    struct kevent happened[MAX_DESCRIPTORS];
    return kevent(events->fd, NULL, 0, happened, MAX_DESCRIPTORS, &(struct timespec){0}) > 0;
}

void folder_events_close(FolderEvents *events)
{
    if (events == NULL)
        return;
    close_files(events);
    close_descriptor(&events->fd);
    free(events);
}
