#include "wrapper/mounts/linux_old_views.h"

#include "base/path.h"
#include "base/text.h"
#include "wrapper/mounts/linux_tree.h"

static bool is_guarded(const OldView *view, const char *path)
{
    EACH(known, &view->guarded)
        if (text_equal(known->path, path))
            return true;
    return false;
}

/* A cover that needs a step of the plan would outlive that plan, so such a path is blocked. */
static void add_guarded(OldView *view, const GuardOrder *order)
{
    EACH(guarded, &order->guarded) {
        const GuardKind kind = guarded->is_copy ? GUARD_READ_ONLY : guarded->kind;
        const bool stops_writes = kind == GUARD_READ_ONLY || kind == GUARD_FORBIDDEN;
        if (!guard_restricts(guarded->kind) || (stops_writes && !view->was_writable) ||
            !path_below(guarded->path, view->path) || is_guarded(view, guarded->path))
            continue;
        const GuardedPath relative = {stops_writes ? kind : GUARD_BLOCKED,
                                      xasprintf("./%s", path_rest(guarded->path, view->path)),
                                      guarded->top ? "." : NULL, .missing = guarded->missing};
        PUSH(&view->guarded, (OldGuardedPath){xstrdup(guarded->path), relative});
    }
}

void old_views_add(OldViews *views, const GuardOrder *order, const char *path, int folder)
{
    const MountKind kind = plan_kind_at(&order->plan, path);
    if (!mount_shows_machine(kind) || file_id_at(folder).kind != KIND_FOLDER)
        return;
    EACH(view, views)
        if (text_equal(view->path, path) && is_same_mount(view->folder, folder) &&
            file_id_equal(file_id_at(view->folder), file_id_at(folder)))
            return;
    OldView view = {xstrdup(path), dup(folder), .was_writable = mount_is_writable(kind)};
    /* The folder could not be guarded. */
    if (view.folder < 0)
        _exit(STATUS_FAILURE);
    add_guarded(&view, order);
    PUSH(views, view);
}

bool old_view_is_detached(const OldView *view)
{
    autoclose int copy = tree_clone(view->folder, true);
    return copy < 0 && errno == EINVAL;
}

static void old_view_free(OldView *view)
{
    EACH(guarded, &view->guarded) {
        free(guarded->path);
        free(guarded->relative.path);
    }
    free(view->guarded.items);
    free(view->path);
    close(view->folder);
}

/* The mounts in a view are its own, so a change at their paths has not reached them. */
static void take_write_access(const OldView *view, const GuardOrder *order)
{
    if (path_within(view->path, order->changed)) {
        if (!plan_has_writable(&order->plan, view->path))
            tree_set_read_only_recursive(view->folder);
        if (!mount_is_writable(plan_kind_at(&order->plan, view->path)))
            tree_set_writable(view->folder, false);
    } else if (path_below(order->changed, view->path) &&
               !mount_is_writable(plan_kind_at(&order->plan, order->changed))) {
        autoclose int point = open_exactly(view->folder, path_rest(order->changed, view->path));
        if (!is_mount_root(point) || tree_set_read_only_recursive(point))
            return;
        autoclose int cover = tree_copy(point, MOUNT_READ_ONLY);
        tree_attach(cover, point);
    }
}

void old_views_update(OldViews *views, const GuardOrder *order)
{
    for (size_t i = views->count; i-- > 0;) {
        OldView *view = &views->items[i];
        autoclose int in_view = open_exactly(AT_FDCWD, view->path);
        if (is_same_mount(view->folder, in_view) || old_view_is_detached(view)) {
            old_view_free(view);
            *view = views->items[--views->count];
        } else {
            add_guarded(view, order);
            take_write_access(view, order);
        }
    }
}
