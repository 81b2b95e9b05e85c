#include "wrapper/mounts/linux_guard_loop.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/mounts/linux_inotify.h"
#include "wrapper/mounts/linux_tree.h"

enum {
    POLLING_MILLISECONDS = 100,
    MAX_TRIES = 100
};

typedef struct {
    const Scope *scope;
    const Namespaces *namespaces;
    int channel;
    GuardedPaths paths;
    Inotify inotify;
    List reported;
    int failures; /* in a row */
} GuardLoop;

/* Each path once, so that the channel never fills, whatever the supervisor is doing. */
static void report(GuardLoop *loop, int kind, const char *path)
{
    if (!list_has(&loop->reported, path) && message_send_text(loop->channel, kind, path))
        list_add(&loop->reported, path);
}

static void poke(const GuardLoop *loop)
{
    int unread = 0;
    if (ioctl(loop->channel, SIOCOUTQ, &unread) == 0 && unread == 0)
        message_send(loop->channel, FROM_GUARD_WRITTEN, 0);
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

static int cover_for(const GuardedPath *guarded, int point, const struct stat *status)
{
    if (guarded->kind == GUARD_READ_ONLY)
        return tree_copy(point, MOUNT_READ_ONLY);
    if (guarded->kind == GUARD_COVER)
        return tree_for(guarded->mount);
    int tree = tree_for(
        &(Mount){S_ISDIR(status->st_mode) ? MOUNT_SEALED : MOUNT_MASK, .source = "/dev/null"});
    if (tree >= 0 && !tree_set_writable(tree, false))
        close_descriptor(&tree);
    return tree;
}

/* In the sandbox's view, so that it holds even if the project has been moved. False on failure. */
static bool mend(GuardLoop *loop, GuardedPath *guarded)
{
    autoclose int point = open_exactly(AT_FDCWD, guarded->path);
    struct stat status;
    const bool was_missing = guarded->missing;
    guarded->missing = point < 0 || fstat(point, &status) != 0;
    if (guarded->missing && guarded->top != NULL &&
        (errno == ELOOP || (errno == EACCES && guarded->kind == GUARD_FORBIDDEN)))
        report(loop, FROM_GUARD_APPEARED, guarded->path);
    if (guarded->missing || is_mount_root(point))
        return true;

    if (guarded->kind == GUARD_FORBIDDEN) {
        report(loop, FROM_GUARD_MOVED_ASIDE, guarded->path);
        return move_aside(guarded->path);
    }
    /* Nobody can say who made it. What a link leads to is not covered. */
    if (guarded->top != NULL &&
        ((was_missing && guarded->kind == GUARD_READ_ONLY) || S_ISLNK(status.st_mode)))
        report(loop, FROM_GUARD_APPEARED, guarded->path);
    autoclose int tree = cover_for(guarded, point, &status);
    return tree_attach(tree, point);
}

/* Begins and ends in the machine's view. */
static bool refresh(const GuardLoop *loop, const GuardedPath *guarded, FileId shown)
{
    autoclose int source = open_exactly(AT_FDCWD, guarded->path);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0 || !S_ISREG(status.st_mode) ||
        is_same_file(source, &shown))
        return true;
    autoclose int tree = tree_copy(source, guarded->mount->kind);
    if (tree < 0 || !namespace_enter(loop->namespaces->sandbox))
        return true;
    /* Nothing can be mounted on a deleted file. */
    tree_detach(guarded->path);
    autoclose int point = open_exactly(AT_FDCWD, guarded->path);
    tree_attach(tree, point);
    return namespace_enter(loop->namespaces->machine);
}

static FileId file_id_shown(const char *path)
{
    autoclose int point = open_exactly(AT_FDCWD, path);
    struct stat status;
    if (point < 0 || fstat(point, &status) != 0)
        return (FileId){0};
    return (FileId){KIND_FILE, status.st_dev,
                    .inode = is_mount_root(point) ? status.st_ino : UINT64_MAX};
}

static bool refresh_files(GuardLoop *loop)
{
    autofree FileId *shown = xcalloc(loop->paths.count + 1, sizeof *shown);
    EACH(guarded, &loop->paths)
        if (guarded->kind == GUARD_FILE)
            shown[guarded - loop->paths.items] = file_id_shown(guarded->path);
    bool in_view = namespace_enter(loop->namespaces->machine);
    EACH(guarded, &loop->paths) {
        if (guarded->kind != GUARD_FILE || !in_view)
            continue;
        inotify_add_path(&loop->inotify, guarded);
        in_view = refresh(loop, guarded, shown[guarded - loop->paths.items]);
    }
    return in_view && namespace_enter(loop->namespaces->sandbox);
}

/* A file can vanish under a step, so only failing again and again ends the patrol. */
static bool walk(GuardLoop *loop)
{
    bool mended = true;
    inotify_begin_update(&loop->inotify);
    EACH(guarded, &loop->paths) {
        if (guarded->kind >= GUARD_FILE)
            continue;
        inotify_add_path(&loop->inotify, guarded);
        mended &= mend(loop, guarded) || errno == ENOENT;
    }
    const bool in_view = refresh_files(loop);
    EACH(guarded, &loop->paths)
        if (guarded->kind > GUARD_FILE)
            inotify_add_path(&loop->inotify, guarded);
    inotify_end_update(&loop->inotify);
    loop->failures = mended ? 0 : loop->failures + 1;
    return in_view && loop->failures < MAX_TRIES;
}

static bool react(GuardLoop *loop)
{
    const unsigned kinds = inotify_read(&loop->inotify);
    const bool by_clock = loop->inotify.incomplete || loop->failures > 0;
    const bool holds = (!by_clock && (kinds & ~(1U << GUARD_GIT_LOCK)) == 0) || walk(loop);
    if (kinds & 1U << GUARD_GIT_LOCK)
        report(loop, FROM_GUARD_GIT_REFUSED, "");
    if (kinds & 1U << GUARD_WATCHED)
        poke(loop);
    return holds;
}

void guard_loop_run(const Scope *scope, const Plan *plan, const Namespaces *namespaces, int channel)
{
    GuardLoop loop = {scope, namespaces, channel, guarded_paths_make(scope, plan),
                      .inotify = inotify_open()};

    struct pollfd watched[] = {
        {channel, POLLIN, 0}, {loop.inotify.fd, POLLIN, 0}, {namespaces->mountinfo, POLLPRI, 0}};
    fcntl(channel, F_SETFL, O_NONBLOCK);
    for (bool holds = walk(&loop); holds && watched[0].revents == 0;) {
        poll(watched, COUNT(watched),
             loop.failures > 0         ? 1
             : loop.inotify.incomplete ? POLLING_MILLISECONDS
                                       : -1);
        holds = react(&loop);
        if (watched[2].revents != 0 && watched[0].revents == 0)
            mounts_seal_new(scope, namespaces);
    }
    /* The supervisor goes on while this process takes the mounts down. */
    shutdown(channel, SHUT_WR);
    inotify_close(&loop.inotify);
    guarded_paths_free(&loop.paths);
    list_free(&loop.reported);
}
