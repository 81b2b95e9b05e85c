#include "wrapper/mounts/linux_inotify.h"

#include <sys/inotify.h>

#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/ipc/message.h"

enum {
    ARRIVALS = IN_CREATE | IN_MOVED_TO | IN_ATTRIB,
    DEPARTURES = IN_DELETE | IN_MOVED_FROM,
    WRITES = ARRIVALS | DEPARTURES | IN_CLOSE_WRITE,
    MAX_READS = 64,
};

Inotify inotify_open(void)
{
    return (Inotify){.fd = inotify_init1(IN_NONBLOCK)};
}

void inotify_begin_update(Inotify *inotify)
{
    inotify->earlier = inotify->entries;
    inotify->entries = (InotifyEntries){0};
    inotify->incomplete = inotify->fd < 0;
}

static bool add_entry(Inotify *inotify, const char *path, const char *name, uint32_t events,
                      const GuardedPath *guarded)
{
    const int watch = inotify_add_watch(inotify->fd, path, events | IN_MASK_ADD | IN_DONT_FOLLOW);
    if (watch >= 0)
        PUSH(&inotify->entries, (InotifyEntry){watch, events, name, guarded->kind});
    /* The sandbox can make its own folders unreadable, to us too if their group is not mapped. */
    inotify->incomplete |= watch < 0 && (errno == ENOSPC || errno == ENOMEM ||
                                         (errno == EACCES && guarded->top != NULL));
    return watch >= 0;
}

/* Works from the top down, so that a folder which appears meanwhile is added or reported. */
static bool add_ancestors(Inotify *inotify, const GuardedPath *guarded, const char *path,
                          uint32_t events)
{
    autofree char *folder = path_parent(path);
    const bool is_top = guarded->top ? !path_below(folder, guarded->top)
                                     : access(folder, F_OK) == 0 || text_equal(folder, "/");
    if (!is_top && !add_ancestors(inotify, guarded, folder, ARRIVALS | DEPARTURES))
        return false;
    return add_entry(inotify, folder, path_rest(guarded->path, folder), events | IN_ONLYDIR,
                     guarded);
}

void inotify_add_path(Inotify *inotify, const GuardedPath *guarded)
{
    if (guarded->kind == GUARD_PRESENCE) {
        /* An arrival only makes the guard look again, as it does for a granted file. */
        add_ancestors(inotify, &(GuardedPath){GUARD_FILE, .path = guarded->path}, guarded->path,
                      ARRIVALS);
        add_ancestors(inotify, &(GuardedPath){GUARD_PRESENCE, .path = guarded->path}, guarded->path,
                      DEPARTURES);
        return;
    }
    add_ancestors(inotify, guarded, guarded->path,
                  guarded->kind == GUARD_WATCHED ? WRITES : ARRIVALS | DEPARTURES);
    /* The path itself is added for a folder's files, and for a granted file in a hidden folder. */
    if (guarded->kind == GUARD_WATCHED)
        add_entry(inotify, guarded->path, NULL, WRITES, guarded);
}

void inotify_end_update(Inotify *inotify)
{
    EACH(old, &inotify->earlier) {
        bool used = false;
        EACH(entry, &inotify->entries)
            used |= entry->watch == old->watch;
        if (!used)
            inotify_rm_watch(inotify->fd, old->watch);
    }
    free(inotify->earlier.items);
}

static unsigned kinds_concerned(const Inotify *inotify, const struct inotify_event *event,
                                const char *name)
{
    if (event->mask & IN_Q_OVERFLOW)
        return ~0U;
    unsigned kinds = 0;
    EACH(entry, &inotify->entries)
        if (entry->watch == event->wd && (entry->events & event->mask & IN_ALL_EVENTS) != 0 &&
            (entry->name == NULL ||
             (text_starts(entry->name, name) && strlen(name) == strcspn(entry->name, "/"))))
            kinds |= 1U << entry->kind;
    return kinds;
}

unsigned inotify_read(const Inotify *inotify)
{
    unsigned kinds = 0;
    char bytes[8192];
    ssize_t got;
    for (int reads = 0; reads < MAX_READS && (got = read(inotify->fd, bytes, sizeof bytes)) > 0;
         reads++) {
        struct inotify_event event;
        for (size_t at = 0; at < (size_t)got; at += sizeof event + event.len) {
            memcpy(&event, bytes + at, sizeof event);
            kinds |=
                kinds_concerned(inotify, &event, event.len > 0 ? bytes + at + sizeof event : "");
        }
    }
    return kinds;
}

/*
 * The last close of an inotify descriptor waits for a grace period, as long as a whole start takes.
 * Left in flight on a socket that holds itself, it is closed by the kernel's socket collector.
 */
void inotify_close(Inotify *inotify)
{
    int ends[2] = {-1, -1};
    if (inotify->fd >= 0 && socket_pair_open(ends)) {
        message_send_descriptor(ends[0], 0, 0, inotify->fd);
        message_send_descriptor(ends[0], 0, 0, ends[1]);
    }
    close_descriptor(&inotify->fd);
    close_descriptor(&ends[1]);
    close_descriptor(&ends[0]);
}
