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
    MAX_POSITIONS = 64,
    KEY_BYTES = NAME_MAX + 16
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

/* An empty name stands for every name. */
static const char *make_key(char key[KEY_BYTES], int watch, const char *name)
{
    snprintf(key, KEY_BYTES, "%d/%.*s", watch, (int)strcspn(name, "/"), name);
    return key;
}

/* Most folders lie on the way to many paths. */
static int add_watch(Inotify *inotify, const char *path, uint32_t events)
{
    InotifyRecent *recent = &inotify->recent[text_hash(path) % COUNT(inotify->recent)];
    if (text_equal(recent->path, path) && (events & ~recent->events) == 0)
        return recent->watch;
    const int watch = inotify_add_watch(inotify->fd, path, events | IN_MASK_ADD | IN_DONT_FOLLOW);
    if (watch >= 0) {
        free(recent->path);
        *recent = (InotifyRecent){xstrdup(path), events, watch};
    }
    return watch;
}

void inotify_forget_paths(Inotify *inotify)
{
    for (size_t i = 0; i < COUNT(inotify->recent); i++)
        free(steal(&inotify->recent[i].path));
}

static bool add_entry(Inotify *inotify, const char *path, const char *name, InotifyEntry entry,
                      const GuardedPath *guarded)
{
    entry.watch = add_watch(inotify, path, entry.events);
    if (entry.watch < 0) {
        /* The sandbox can make its folders unreadable, to us too if their group is not mapped. */
        inotify->incomplete |=
            errno == ENOSPC || errno == ENOMEM || (errno == EACCES && guarded->top != NULL);
        return false;
    }
    char key[KEY_BYTES];
    PUSH(&inotify->entries, entry);
    index_add(&inotify->entries.index, make_key(key, entry.watch, name));
    return true;
}

/* Works from the top down, so that a folder which appears meanwhile is added or reported. */
static bool add_ancestors(Inotify *inotify, const GuardedPath *guarded, const char *path,
                          InotifyEntry entry)
{
    autofree char *folder = path_parent(path);
    const bool is_top = guarded->top ? !path_below(folder, guarded->top)
                        : guarded->mount_length > 0
                            ? strlen(folder) <= guarded->mount_length
                            : access(folder, F_OK) == 0 || text_equal(folder, "/");
    const InotifyEntry above = {0, ARRIVALS | DEPARTURES, entry.kind, entry.position};
    entry.events |= IN_ONLYDIR;
    /* Another user's folder on the way may be closed to inotify. */
    return (is_top || add_ancestors(inotify, guarded, folder, above) || guarded->top == NULL) &&
           add_entry(inotify, folder, path_rest(guarded->path, folder), entry, guarded);
}

void inotify_add_path(Inotify *inotify, const GuardedPath *guarded, size_t position)
{
    if (guarded->kind == GUARD_PRESENCE) {
        /* An arrival only makes the guard look again, as it does for a granted file. */
        const GuardedPath plain = {.path = guarded->path};
        add_ancestors(inotify, &plain, plain.path,
                      (InotifyEntry){0, ARRIVALS, GUARD_FILE, position});
        add_ancestors(inotify, &plain, plain.path,
                      (InotifyEntry){0, DEPARTURES, GUARD_PRESENCE, position});
        return;
    }
    const InotifyEntry entry = {0, guarded->kind == GUARD_WATCHED ? WRITES : ARRIVALS | DEPARTURES,
                                guarded->kind, position};
    add_ancestors(inotify, guarded, guarded->path, entry);
    /* The path itself is added for a folder's files, and for a granted file in a hidden folder. */
    if (guarded->kind == GUARD_WATCHED)
        add_entry(inotify, guarded->path, "", entry, guarded);
}

void inotify_end_update(Inotify *inotify)
{
    autoset used = {0};
    char key[KEY_BYTES];
    if (inotify->earlier.count > 0)
        EACH(entry, &inotify->entries)
            set_add(&used, make_key(key, entry->watch, ""));
    EACH(old, &inotify->earlier)
        if (set_add(&used, make_key(key, old->watch, "")))
            inotify_rm_watch(inotify->fd, old->watch);
    free(inotify->earlier.items);
    index_free(&inotify->earlier.index);
}

static void add_position(InotifyNews *news, size_t position)
{
    EACH(known, &news->positions)
        if (*known == position)
            return;
    if (position == INDEX_END || news->positions.count == MAX_POSITIONS)
        news->concerns_all = true;
    else
        positions_insert(&news->positions, position);
}

/* A folder that comes or goes can hold other guarded paths, which only their own folder reports. */
static void add_news(const Inotify *inotify, const struct inotify_event *event, const char *name,
                     InotifyNews *news)
{
    char key[KEY_BYTES];
    make_key(key, event->wd, name);
    EACH_FOUND(at, &inotify->entries.index, key) {
        const InotifyEntry *entry = &inotify->entries.items[at];
        if ((entry->events & event->mask & IN_ALL_EVENTS) == 0)
            continue;
        news->kinds |= 1U << entry->kind;
        news->concerns_all |= event->mask & IN_ISDIR && guard_restricts(entry->kind);
        add_position(news, entry->position);
    }
}

InotifyNews inotify_read(const Inotify *inotify)
{
    InotifyNews news = {0};
    char bytes[8192];
    ssize_t got;
    for (int reads = 0; reads < MAX_READS && (got = read(inotify->fd, bytes, sizeof bytes)) > 0;
         reads++) {
        struct inotify_event event;
        for (size_t at = 0; at < (size_t)got; at += sizeof event + event.len) {
            memcpy(&event, bytes + at, sizeof event);
            if (event.mask & IN_Q_OVERFLOW)
                news = (InotifyNews){~0U, news.positions, true};
            if (event.len > 0)
                add_news(inotify, &event, bytes + at + sizeof event, &news);
            add_news(inotify, &event, "", &news);
        }
    }
    return news;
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
