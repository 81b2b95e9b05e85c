/* inotify watches each folder that the walk enters. */
#include <search.h>
#include <stdatomic.h>
#include <sys/inotify.h>

#include "base/path.h"
#include "wrapper/mounts/linux_inotify.h"
#include "wrapper/watch/arrivals.h"

typedef struct {
    int watch;
    char *path;
} Folder;

struct Arrivals {
    int fd;
    size_t max_folders;
    void *folders; /* a tsearch(3) tree */
    size_t count;
    bool is_complete; /* every folder is watched, and no event was lost */
    atomic_bool is_cancelled;
};

static int compare_watches(const void *a, const void *b)
{
    return ((const Folder *)a)->watch - ((const Folder *)b)->watch;
}

static void folder_free(void *folder)
{
    free(((Folder *)folder)->path);
    free(folder);
}

static Folder *find_folder(Arrivals *arrivals, int watch)
{
    Folder **found = tfind(&(Folder){.watch = watch}, &arrivals->folders, compare_watches);
    return found ? *found : NULL;
}

static void forget_folder(Arrivals *arrivals, int watch)
{
    Folder *folder = find_folder(arrivals, watch);
    if (folder == NULL)
        return;
    tdelete(folder, &arrivals->folders, compare_watches);
    folder_free(folder);
    arrivals->count--;
}

/* A folder that was moved keeps its watch, and gets its new path here. */
static bool watch_folder(void *context, const char *path)
{
    Arrivals *arrivals = context;
    const int watch = inotify_add_watch(arrivals->fd, path,
                                        IN_CREATE | IN_MOVED_TO | IN_ONLYDIR | IN_DONT_FOLLOW);
    arrivals->is_complete &= watch >= 0 || errno == ENOENT || errno == EACCES;
    forget_folder(arrivals, watch);
    if (arrivals->max_folders > 0 &&
        (arrivals->count == arrivals->max_folders || !arrivals->is_complete)) {
        inotify_rm_watch(arrivals->fd, watch);
        return false;
    }
    arrivals->count += watch >= 0;
    if (watch >= 0 &&
        tsearch(NEW(Folder, watch, xstrdup(path)), &arrivals->folders, compare_watches) == NULL)
        arrivals->is_complete = false;
    return !arrivals->is_cancelled;
}

Arrivals *arrivals_open(size_t max_folders)
{
    return NEW(Arrivals, inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .max_folders = max_folders);
}

int arrivals_descriptor(const Arrivals *arrivals)
{
    return arrivals->fd;
}

static void read_events(Arrivals *arrivals, Matches *matches)
{
    char bytes[65536];
    const ssize_t got = read(arrivals->fd, bytes, sizeof bytes);
    struct inotify_event event;
    for (ssize_t at = 0; at < got; at += (ssize_t)(sizeof event + event.len)) {
        memcpy(&event, bytes + at, sizeof event);
        arrivals->is_complete &= !(event.mask & IN_Q_OVERFLOW);
        if (event.mask & IN_IGNORED)
            forget_folder(arrivals, event.wd);
        const Folder *folder = find_folder(arrivals, event.wd);
        if (folder == NULL || event.len == 0)
            continue;
        autofree char *path = path_join(folder->path, bytes + at + sizeof event);
        matches_find_at(matches, path);
    }
}

bool arrivals_scan(Arrivals *arrivals, Matches *matches)
{
    matches->on_folder = watch_folder;
    matches->context = arrivals;
    read_events(arrivals, matches);
    if (!arrivals->is_complete) {
        arrivals->is_complete = true;
        matches_free(matches);
        matches_find(matches);
    }
    return arrivals->is_complete;
}

void arrivals_cancel(Arrivals *arrivals)
{
    arrivals->is_cancelled = true;
}

void arrivals_close(Arrivals *arrivals)
{
    tdestroy(arrivals->folders, folder_free);
    inotify_close(&(Inotify){.fd = arrivals->fd});
    free(arrivals);
}
