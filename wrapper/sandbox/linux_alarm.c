#include "wrapper/sandbox/linux_alarm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/init/protocol.h"

enum {
    ARRIVALS = IN_CREATE | IN_MOVED_TO | IN_ATTRIB,
    DEPARTURES = IN_DELETE | IN_MOVED_FROM,
    WRITES = ARRIVALS | DEPARTURES | IN_CLOSE_WRITE,
    MOST_READS = 64,
};

Alarm alarm_open(void)
{
    return (Alarm){.fd = inotify_init1(IN_NONBLOCK)};
}

void alarm_begin(Alarm *alarm)
{
    alarm->earlier = alarm->wires;
    alarm->wires = (Tripwires){0};
    alarm->incomplete = alarm->fd < 0;
}

static bool add_wire(Alarm *alarm, const char *path, const char *name, uint32_t events,
                     const Post *post)
{
    const int watch = inotify_add_watch(alarm->fd, path, events | IN_MASK_ADD | IN_DONT_FOLLOW);
    if (watch >= 0)
        PUSH(&alarm->wires, (Tripwire){watch, events, name, post->kind});
    /* The sandbox can make its own folders unreadable, to us too if their group is not mapped. */
    alarm->incomplete |=
        watch < 0 && (errno == ENOSPC || errno == ENOMEM || (errno == EACCES && post->top != NULL));
    return watch >= 0;
}

/* From the top down, so that a folder which appears meanwhile is either set or reported. */
static bool set_above(Alarm *alarm, const Post *post, const char *path, uint32_t events)
{
    autofree char *folder = path_parent(path);
    const bool is_top = post->top ? !path_below(folder, post->top)
                                  : access(folder, F_OK) == 0 || text_equal(folder, "/");
    if (!is_top && !set_above(alarm, post, folder, ARRIVALS | DEPARTURES))
        return false;
    return add_wire(alarm, folder, path_rest(post->path, folder), events | IN_ONLYDIR, post);
}

void alarm_set(Alarm *alarm, const Post *post)
{
    if (post->kind == POST_GIT_LOCK) {
        autofree char *folder = path_parent(post->path);
        add_wire(alarm, folder, path_name(post->path), IN_DELETE, post);
        return;
    }
    set_above(alarm, post, post->path, post->kind == POST_WATCHED ? WRITES : ARRIVALS | DEPARTURES);
    /* A folder's files; or a granted file, whose folder is not the machine's. */
    if (post->kind == POST_WATCHED)
        add_wire(alarm, post->path, NULL, WRITES, post);
}

void alarm_finish(Alarm *alarm)
{
    EACH(old, &alarm->earlier) {
        bool used = false;
        EACH(wire, &alarm->wires)
            used |= wire->watch == old->watch;
        if (!used)
            inotify_rm_watch(alarm->fd, old->watch);
    }
    free(alarm->earlier.items);
}

static unsigned concern_of(const Alarm *alarm, const struct inotify_event *event, const char *name)
{
    if (event->mask & IN_Q_OVERFLOW)
        return ~(1U << POST_GIT_LOCK);
    unsigned kinds = 0;
    EACH(wire, &alarm->wires)
        if (wire->watch == event->wd && (wire->events & event->mask & IN_ALL_EVENTS) != 0 &&
            (wire->name == NULL ||
             (text_starts(wire->name, name) && strlen(name) == strcspn(wire->name, "/"))))
            kinds |= 1U << wire->kind;
    return kinds;
}

unsigned alarm_read(const Alarm *alarm)
{
    unsigned kinds = 0;
    char bytes[8192];
    ssize_t got;
    for (int reads = 0; reads < MOST_READS && (got = read(alarm->fd, bytes, sizeof bytes)) > 0;
         reads++) {
        struct inotify_event event;
        for (size_t at = 0; at < (size_t)got; at += sizeof event + event.len) {
            memcpy(&event, bytes + at, sizeof event);
            kinds |= concern_of(alarm, &event, event.len > 0 ? bytes + at + sizeof event : "");
        }
    }
    return kinds;
}

/*
 * The last close of an inotify descriptor waits for a grace period, as long as a whole start takes.
 * Left in flight on a socket that holds itself, it is closed by the kernel's socket collector.
 */
void alarm_close(Alarm *alarm)
{
    int ends[2] = {-1, -1};
    if (alarm->fd >= 0 && socket_pair_open(ends)) {
        message_send_descriptor(ends[0], MESSAGE_DESCRIPTOR, 0, alarm->fd);
        message_send_descriptor(ends[0], MESSAGE_DESCRIPTOR, 0, ends[1]);
    }
    close_descriptor(&alarm->fd);
    close_descriptor(&ends[1]);
    close_descriptor(&ends[0]);
    free(alarm->wires.items);
}
