#include "wrapper/sandbox/linux_patrol.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/init/protocol.h"
#include "wrapper/sandbox/linux_alarm.h"
#include "wrapper/sandbox/linux_tree.h"

enum {
    UNALARMED_MILLISECONDS = 100,
    MOST_TRIES = 100
};

typedef struct {
    const Scope *scope;
    const Views *views;
    int channel;
    Posts posts;
    Alarm alarm;
    List reported;
    int failures; /* in a row */
} Patrol;

/* Each path once, so that the channel never fills, whatever the supervisor is doing. */
static void report(Patrol *patrol, MessageKind kind, const char *path)
{
    if (!list_has(&patrol->reported, path) && message_send_text(patrol->channel, kind, path))
        list_add(&patrol->reported, path);
}

static void poke(const Patrol *patrol)
{
    int unread = 0;
    if (ioctl(patrol->channel, SIOCOUTQ, &unread) == 0 && unread == 0)
        message_send(patrol->channel, MESSAGE_WRITTEN, 0);
}

static bool move_aside(const char *path)
{
    autofree char *parent = path_parent(path);
    autoclose int folder = open_exactly(AT_FDCWD, parent);
    unsigned number = 0;
    autofree char *name = xasprintf("%s.refused-%08x", path_name(path),
                                    getrandom(&number, sizeof number, 0) > 0 ? number : 0);
    return renameat(folder, path_name(path), folder, name) == 0;
}

static int cover_for(const Post *post, int point, const struct stat *status)
{
    if (post->kind == POST_READ_ONLY)
        return tree_copy(point, MOUNT_READ_ONLY);
    if (post->kind == POST_COVER)
        return tree_for(post->mount);
    int tree = tree_for(
        &(Mount){S_ISDIR(status->st_mode) ? MOUNT_SEALED : MOUNT_MASK, .source = "/dev/null"});
    if (tree >= 0 && !tree_set_writable(tree, false))
        close_descriptor(&tree);
    return tree;
}

/* In the sandbox's view, so that it holds even if the project has been moved. False on failure. */
static bool mend(Patrol *patrol, Post *post)
{
    autoclose int point = open_exactly(AT_FDCWD, post->path);
    struct stat status;
    const bool was_missing = post->missing;
    post->missing = point < 0 || fstat(point, &status) != 0;
    if (post->missing && post->top != NULL &&
        (errno == ELOOP || (errno == EACCES && post->kind == POST_FORBIDDEN)))
        report(patrol, MESSAGE_APPEARED, post->path);
    if (post->missing || is_mount_root(point))
        return true;

    if (post->kind == POST_FORBIDDEN) {
        report(patrol, MESSAGE_MOVED_ASIDE, post->path);
        return move_aside(post->path);
    }
    /* Nobody can say who made it. What a link leads to is not covered. */
    if (post->top != NULL &&
        ((was_missing && post->kind == POST_READ_ONLY) || S_ISLNK(status.st_mode)))
        report(patrol, MESSAGE_APPEARED, post->path);
    autoclose int tree = cover_for(post, point, &status);
    return tree_attach(tree, point);
}

/* Begins and ends in the machine's view. */
static bool refresh(const Patrol *patrol, const Post *post, Identity shown)
{
    autoclose int source = open_exactly(AT_FDCWD, post->path);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0 || !S_ISREG(status.st_mode) ||
        is_same_file(source, &shown))
        return true;
    autoclose int tree = tree_copy(source, post->mount->kind);
    if (tree < 0 || !views_enter(patrol->views->sandbox))
        return true;
    /* Nothing can be mounted on a deleted file. */
    tree_detach(post->path);
    autoclose int point = open_exactly(AT_FDCWD, post->path);
    tree_attach(tree, point);
    return views_enter(patrol->views->machine);
}

static Identity identity_shown(const char *path)
{
    autoclose int point = open_exactly(AT_FDCWD, path);
    struct stat status;
    if (point < 0 || fstat(point, &status) != 0)
        return (Identity){0};
    return (Identity){KIND_FILE, status.st_dev, is_mount_root(point) ? status.st_ino : UINT64_MAX};
}

static bool refresh_files(Patrol *patrol)
{
    autofree Identity *shown = xcalloc(patrol->posts.count + 1, sizeof *shown);
    EACH(post, &patrol->posts)
        if (post->kind == POST_FILE)
            shown[post - patrol->posts.items] = identity_shown(post->path);
    bool in_view = views_enter(patrol->views->machine);
    EACH(post, &patrol->posts) {
        if (post->kind != POST_FILE || !in_view)
            continue;
        alarm_set(&patrol->alarm, post);
        in_view = refresh(patrol, post, shown[post - patrol->posts.items]);
    }
    return in_view && views_enter(patrol->views->sandbox);
}

/* A file can vanish under a step, so only failing again and again ends the patrol. */
static bool walk(Patrol *patrol)
{
    bool mended = true;
    alarm_begin(&patrol->alarm);
    EACH(post, &patrol->posts) {
        if (post->kind >= POST_FILE)
            continue;
        alarm_set(&patrol->alarm, post);
        mended &= mend(patrol, post) || errno == ENOENT;
    }
    const bool in_view = refresh_files(patrol);
    EACH(post, &patrol->posts)
        if (post->kind > POST_FILE)
            alarm_set(&patrol->alarm, post);
    alarm_finish(&patrol->alarm);
    patrol->failures = mended ? 0 : patrol->failures + 1;
    return in_view && patrol->failures < MOST_TRIES;
}

static bool react(Patrol *patrol)
{
    const unsigned kinds = alarm_read(&patrol->alarm);
    const bool by_clock = patrol->alarm.incomplete || patrol->failures > 0;
    const bool holds = (!by_clock && (kinds & ~(1U << POST_GIT_LOCK)) == 0) || walk(patrol);
    if (kinds & 1U << POST_GIT_LOCK)
        report(patrol, MESSAGE_GIT_REFUSED, "");
    if (kinds & 1U << POST_WATCHED)
        poke(patrol);
    return holds;
}

void patrol_run(const Scope *scope, const Plan *plan, const Views *views, int channel)
{
    Patrol patrol = {scope, views, channel, posts_make(scope, plan), .alarm = alarm_open()};

    struct pollfd watched[] = {
        {channel, POLLIN, 0}, {patrol.alarm.fd, POLLIN, 0}, {views->mountinfo, POLLPRI, 0}};
    fcntl(channel, F_SETFL, O_NONBLOCK);
    for (bool holds = walk(&patrol); holds && watched[0].revents == 0;) {
        poll(watched, COUNT(watched),
             patrol.failures > 0       ? 1
             : patrol.alarm.incomplete ? UNALARMED_MILLISECONDS
                                       : -1);
        holds = react(&patrol);
        if (watched[2].revents != 0 && watched[0].revents == 0)
            mounts_seal_new(scope, views);
    }
    /* The supervisor goes on while this process takes the mounts down. */
    shutdown(channel, SHUT_WR);
    alarm_close(&patrol.alarm);
    posts_free(&patrol.posts);
    list_free(&patrol.reported);
}
