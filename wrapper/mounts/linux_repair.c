#include "wrapper/mounts/linux_repair.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/random.h>

#include "base/path.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/mounts/linux_tree.h"

enum {
    RETRY_MILLISECONDS = 1,
    POLLING_MILLISECONDS = 100,
    MAX_TRIES = 100
};

/* Each path is reported once, so that the channel never fills while the supervisor is stopped. */
static void report(Repairs *repairs, int kind, const char *path)
{
    if (!list_has(&repairs->reported, path) && message_send_text(GUARD_REPORTS, kind, path))
        list_add(&repairs->reported, path);
}

/* For the same reason, this waits until the supervisor has read all earlier reports. */
static void report_write(void)
{
    int unread = 0;
    if (ioctl(GUARD_REPORTS, SIOCOUTQ, &unread) == 0 && unread == 0)
        message_send(GUARD_REPORTS, FROM_GUARD_WRITTEN, 0);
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

/* Changing the namespace also changes the working folder, from which an old view's paths start. */
static int tree_from_machine(const Namespaces *namespaces, const Mount *mount)
{
    autoclose int folder = open_exactly(AT_FDCWD, ".");
    const int tree = namespace_enter(namespaces->machine) ? tree_for(mount) : -1;
    /* Every further step would act on the wrong files. */
    if (!namespace_enter(namespaces->sandbox) || fchdir(folder) != 0)
        _exit(STATUS_FAILURE);
    return tree;
}

static int cover_for(const Namespaces *namespaces, const Plan *plan, const GuardedPath *guarded,
                     int point, const struct stat *status)
{
    if (guarded->kind == GUARD_READ_ONLY)
        return tree_copy(point, MOUNT_READ_ONLY);
    if (guarded->kind == GUARD_COVER)
        return tree_from_machine(namespaces, &plan->items[guarded->step]);
    const Mount cover = mount_for_block(S_ISDIR(status->st_mode), guarded->reads_as);
    int tree = tree_from_machine(namespaces, &cover);
    if (tree >= 0 && !tree_set_writable(tree, false))
        close_descriptor(&tree);
    return tree;
}

/*
 * The path is looked up in the sandbox's view, where it stays even if the project is moved. Reports
 * call it `name`.
 */
static bool restore_cover(Repairs *repairs, const Plan *plan, GuardedPath *guarded,
                          const char *name)
{
    autoclose int point = open_exactly(AT_FDCWD, guarded->path);
    struct stat status;
    const bool was_missing = guarded->missing;
    guarded->missing = point < 0 || fstat(point, &status) != 0;
    if (guarded->missing && guarded->top != NULL &&
        (errno == ELOOP || (errno == EACCES && guarded->kind == GUARD_FORBIDDEN)))
        report(repairs, FROM_GUARD_APPEARED, name);
    if (guarded->missing || is_mount_root(point))
        return true;

    if (guarded->kind == GUARD_FORBIDDEN) {
        report(repairs, FROM_GUARD_MOVED_ASIDE, name);
        return move_aside(guarded->path);
    }
    /* The sandbox may have made the new file, and the target of a link is not covered. */
    if (guarded->top != NULL &&
        ((was_missing && guarded->kind == GUARD_READ_ONLY) || S_ISLNK(status.st_mode)))
        report(repairs, FROM_GUARD_APPEARED, name);
    autoclose int tree = cover_for(repairs->namespaces, plan, guarded, point, &status);
    return tree_attach(tree, point);
}

static void send_transcripts(GuardedPath *guarded, int folder)
{
    if (guarded->has_transcripts && !guarded->is_sent)
        guarded->is_sent = message_send_whole(
            GUARD_REPORTS, &(Message){FROM_GUARD_TRANSCRIPTS, 0, guarded->path, folder});
}

/* Whatever is not a folder is moved aside. */
static bool create_folder(const char *path, int occupant)
{
    autofree char *parent = path_parent(path);
    autoclose int folder = open_exactly(AT_FDCWD, parent);
    return folder >= 0 && (occupant < 0 || move_aside(path)) &&
           (mkdirat(folder, path_name(path), 0700) == 0 || errno == EEXIST);
}

/*
 * The folder is made again at once, because the sandbox would see one that appears later until it
 * is covered. It may have been faster even so, and the user is told.
 */
static bool restore_private(Repairs *repairs, const Plan *plan, GuardedPath *guarded)
{
    autoclose int found = open_exactly(AT_FDCWD, guarded->path);
    if (found >= 0 && is_mount_root(found)) {
        send_transcripts(guarded, found);
        return true;
    }
    if (file_id_at(found).kind != KIND_FOLDER && !create_folder(guarded->path, found))
        return false;
    autoclose int point = open_exactly(AT_FDCWD, guarded->path);
    autoclose int tree = tree_for(&plan->items[guarded->step]);
    const bool attached = tree_attach(tree, point);
    const int cause = errno;
    report(repairs, FROM_GUARD_APPEARED, guarded->path);
    guarded->is_sent = false;
    if (attached)
        send_transcripts(guarded, tree);
    errno = cause;
    return attached;
}

/* SQLite deletes its journals in normal use, so this reports only a file that was there first. */
static bool restore_private_file(Repairs *repairs, const Plan *plan, const GuardedPath *guarded)
{
    autofree char *parent = path_parent(guarded->path);
    autoclose int folder = open_exactly(AT_FDCWD, parent);
    const char *name = path_name(guarded->path);
    autoclose int found = folder >= 0 ? open_exactly(folder, name) : -1;
    if (folder < 0 || (found >= 0 && is_mount_root(found)))
        return folder >= 0;
    autoclose int tree = tree_from_machine(repairs->namespaces, &plan->items[guarded->step]);
    if (file_id_at(found).kind == KIND_FOLDER && move_aside(guarded->path))
        report(repairs, FROM_GUARD_APPEARED, guarded->path);
    autoclose int created = openat(folder, name, O_RDONLY | O_CREAT | O_EXCL, 0600);
    if (created < 0)
        report(repairs, FROM_GUARD_APPEARED, guarded->path);
    autoclose int point = open_exactly(folder, name);
    return tree_attach(tree, point);
}

static bool restore(Repairs *repairs, const Plan *plan, GuardedPath *guarded)
{
    if (guarded->kind == GUARD_PRIVATE)
        return restore_private(repairs, plan, guarded);
    return guarded->kind == GUARD_PRIVATE_FILE
               ? restore_private_file(repairs, plan, guarded)
               : restore_cover(repairs, plan, guarded, guarded->path);
}

static bool restore_old_view(Repairs *repairs, const Plan *plan, const OldView *view)
{
    if (fchdir(view->folder) != 0)
        return false;
    inotify_forget_paths(&repairs->inotify);
    bool restored = true;
    EACH(old, &view->guarded) {
        inotify_add_path(&repairs->inotify, &old->relative, INDEX_END);
        restored &= restore_cover(repairs, plan, &old->relative, old->path) || errno == ENOENT;
    }
    return restored || old_view_is_detached(view);
}

/* Mounts the machine's file anew if it has been replaced. False if the guard has lost its view. */
static bool refresh_file(Repairs *repairs, const GuardOrder *order, size_t position)
{
    Namespaces *namespaces = repairs->namespaces;
    const GuardedPath *guarded = &order->guarded.items[position];
    const MountKind kind = order->plan.items[guarded->step].kind;
    autoclose int shown = open_exactly(AT_FDCWD, guarded->path);
    if (!namespace_enter(namespaces->machine))
        return false;
    inotify_forget_paths(&repairs->inotify);
    inotify_add_path(&repairs->inotify, guarded, position);
    autoclose int source = open_exactly(AT_FDCWD, guarded->path);
    const FileId current = file_id_at(source);
    const bool is_stale = shown >= 0 && current.kind == KIND_FILE &&
                          !(is_mount_root(shown) && file_id_equal(current, file_id_at(shown)));
    autoclose int tree = is_stale ? tree_copy(source, kind) : -1;
    if (!namespace_enter(namespaces->sandbox))
        return false;
    if (tree < 0)
        return true;
    /* Nothing can be mounted on a deleted file. */
    tree_detach(guarded->path);
    autoclose int point = open_exactly(AT_FDCWD, guarded->path);
    const bool is_lowest = !is_mount_root(point);
    if (tree_attach(tree, point) && is_lowest)
        own_mount_set(namespaces, guarded->path, dup(tree));
    return true;
}

/* False if some cover could not be put back. */
static bool restore_covers(Repairs *repairs, const GuardOrder *order, const Positions *due)
{
    inotify_forget_paths(&repairs->inotify);
    bool restored = true;
    EACH(at, due) {
        GuardedPath *guarded = &order->guarded.items[*at];
        if (!guard_restricts(guarded->kind))
            continue;
        inotify_add_path(&repairs->inotify, guarded, *at);
        restored &= restore(repairs, &order->plan, guarded) || errno == ENOENT;
    }
    return restored;
}

static void watch_kind(Repairs *repairs, const GuardOrder *order, const Positions *due,
                       GuardKind kind)
{
    inotify_forget_paths(&repairs->inotify);
    EACH(at, due)
        if (order->guarded.items[*at].kind == kind)
            inotify_add_path(&repairs->inotify, &order->guarded.items[*at], *at);
}

/* For the paths that need no cover. False if the guard has lost its view. */
static bool follow_files(Repairs *repairs, const GuardOrder *order, const Positions *due)
{
    EACH(at, due)
        if (order->guarded.items[*at].kind == GUARD_FILE && !refresh_file(repairs, order, *at))
            return false;
    watch_kind(repairs, order, due, GUARD_WATCHED);
    if (!namespace_enter(repairs->namespaces->machine))
        return false;
    watch_kind(repairs, order, due, GUARD_PRESENCE);
    return namespace_enter(repairs->namespaces->sandbox);
}

/* A file can vanish during a repair, so the guard gives up only after many failures in a row. */
bool repairs_run(Repairs *repairs, const GuardOrder *order)
{
    autopositions all = {0};
    while (all.count < order->guarded.count)
        PUSH(&all, all.count);
    inotify_begin_update(&repairs->inotify);
    bool restored = restore_covers(repairs, order, &all);
    EACH(view, &repairs->namespaces->old_views)
        restored &= view->guarded.count == 0 || restore_old_view(repairs, &order->plan, view);
    if (!follow_files(repairs, order, &all))
        return false;
    inotify_end_update(&repairs->inotify);
    repairs->needed_entries = repairs->inotify.entries.count;
    repairs->failures = restored ? 0 : repairs->failures + 1;
    return repairs->failures < MAX_TRIES;
}

int repairs_timeout(const Repairs *repairs)
{
    if (repairs->failures > 0)
        return RETRY_MILLISECONDS;
    return repairs->inotify.incomplete ? POLLING_MILLISECONDS : -1;
}

bool repairs_handle_events(Repairs *repairs, const GuardOrder *order)
{
    const InotifyNews news = inotify_read(&repairs->inotify);
    autopositions due = news.positions;
    const bool restored = restore_covers(repairs, order, &due);
    /* Each repair adds entries, and only a whole run drops those that are out of date. */
    const bool needs_run = news.concerns_all || !restored || repairs_timeout(repairs) >= 0 ||
                           repairs->inotify.entries.count > 2 * repairs->needed_entries;
    const bool holds = needs_run ? repairs_run(repairs, order)
                                 : due.count == 0 || follow_files(repairs, order, &due);
    if (news.kinds & (1U << GUARD_WATCHED | 1U << GUARD_PRESENCE))
        report_write();
    return holds;
}
