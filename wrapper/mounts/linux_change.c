/*
 * An old mount is never unmounted: that would also take off the covers in it, under the eyes of a
 * program that still works there. It is moved to a spare mount point, and that is deleted from
 * another namespace. The kernel then detaches the tree in one piece.
 */
#include "wrapper/mounts/linux_change.h"

#include "base/path.h"
#include "base/text.h"
#include "wrapper/mounts/linux_points.h"
#include "wrapper/mounts/linux_tree.h"

typedef struct {
    const GuardOrder *before;
    const GuardOrder *order;
    Namespaces *namespaces;
} Change;

/* Deletes only an empty file or folder, since a private folder also holds the sandbox's own. */
static void delete_point(const Namespaces *namespaces, const char *path)
{
    const char *rest;
    autoclose int tmpfs = point_open_tmpfs(path, &rest);
    const char *name = path_name(path);
    autofree char *parent = xasprintf("./%.*s", (int)(name - rest), rest);
    autoclose int folder = open_exactly(tmpfs, parent);
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !(S_ISDIR(status.st_mode) || status.st_size == 0) || !namespace_enter(namespaces->machine))
        return;
    unlinkat(folder, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0);
    /* Every further step would act on the wrong files. */
    if (!namespace_enter(namespaces->sandbox))
        _exit(STATUS_FAILURE);
}

static bool move_to_spare_point(Change *change, int tree)
{
    Namespaces *namespaces = change->namespaces;
    autofree char *path = xasprintf(PLAN_SESSION_FOLDER "/.old-%zu", namespaces->spare_points++);
    autoclose int point = point_create_live(path, tree, MOUNT_SEALED);
    autoclose int copy = dup(tree);
    if (!tree_attach(copy, point))
        return false;
    PUSH(&namespaces->old, (OldTree){xstrdup(path), .tree = copy});
    copy = -1;
    return true;
}

static bool seal(const char *path)
{
    autoclose int cover = tree_for(&(Mount){.kind = MOUNT_SEALED});
    autoclose int point = open_exactly(AT_FDCWD, path);
    return tree_set_writable(cover, false) && tree_attach(cover, point);
}

/*
 * The covers in a detached tree do not keep their files from being renamed, so a folder is detached
 * only once it is read-only. That fails while a file in it is open for writing. The folder then
 * stays attached under a cover, and the next change tries again.
 */
static void detach_old_trees(Namespaces *namespaces)
{
    for (size_t i = namespaces->old.count; i-- > 0;) {
        OldTree *old = &namespaces->old.items[i];
        if (tree_set_read_only_recursive(old->tree) || file_id_at(old->tree).kind != KIND_FOLDER) {
            delete_point(namespaces, old->point);
            free(old->point);
            close(old->tree);
            *old = namespaces->old.items[--namespaces->old.count];
        } else if (!old->is_sealed && !(old->is_sealed = seal(old->point))) {
            _exit(STATUS_FAILURE);
        }
    }
}

/* Makes `tree` the mount in view at `path`. With `keeps_old`, the old one stays, covered. */
static bool replace(Change *change, const char *path, int tree, bool keeps_old)
{
    autoclose int old = open_exactly(AT_FDCWD, path);
    old_views_add(&change->namespaces->old_views, change->before, path, old);
    const int lowest = is_mount_root(old) ? own_mount_at(change->namespaces, path) : -1;
    const bool is_lowest = is_same_mount(old, lowest);
    /* Before Linux 6.5 nothing can be attached beneath a mount, so the old one stays covered. */
    const bool is_beneath = lowest >= 0 && !keeps_old && tree_attach_beneath(tree, old);
    if (!is_beneath && !tree_attach(tree, old))
        return false;
    if (lowest < 0 || (is_beneath && is_lowest))
        own_mount_set(change->namespaces, path, dup(tree));
    return !is_beneath || move_to_spare_point(change, old);
}

/* Forgets the mounts below `top`, except those in `kept`. */
static void forget(Namespaces *namespaces, const char *top, const Set *kept)
{
    EACH(own, &namespaces->own)
        if (path_below(own->path, top) && !set_has_around(kept, own->path))
            close_descriptor(&own->tree);
}

/* Programs are working in the grants below `top`, so those very mounts must stay in view. */
static Set find_kept(const Change *change, const char *top)
{
    Set kept = {0};
    EACH(mount, &change->order->plan)
        if (path_below(mount->path, top) && mount_shows_machine(mount->kind) &&
            mount->file_id.kind != KIND_MISSING && !set_has_around(&kept, mount->path) &&
            plan_kind_at(&change->before->plan, mount->path) == mount->kind &&
            own_mount_at(change->namespaces, mount->path) >= 0)
            set_add(&kept, mount->path);
    return kept;
}

/* Moves a kept mount into the new tree. `in_view` is what its path led to before the change. */
static void move_kept(Change *change, const char *path, int in_view)
{
    const bool hides_machine = mount_shows_machine(plan_kind_around(&change->before->plan, path));
    autoclose int tree = dup(hides_machine ? in_view : own_mount_at(change->namespaces, path));
    own_mount_set(change->namespaces, path, open_exactly(AT_FDCWD, path));
    /* A program in the old tree would find the machine's files uncovered, so a copy stays. */
    autoclose int copy = hides_machine ? tree_copy(tree, MOUNT_READ_ONLY) : -1;
    /* Before Linux 6.5 no copy can be put there, so the mount itself stays. */
    if (hides_machine && !tree_attach_beneath(copy, tree))
        old_views_add(&change->namespaces->old_views, change->before, path, tree);
    else if (is_mount_root(tree))
        replace(change, path, tree, false);
}

/* A shell in a grant that loses no right must not lose its working folder with the old mount. */
static bool keeps_old_mount(const Change *change, const Mount *top)
{
    const Mount *old = plan_mount_at(&change->before->plan, top->path);
    return top->file_id.kind == KIND_FOLDER && !old->redundant &&
           text_equal(old->path, top->path) && mount_shows_machine(old->kind) &&
           (top->kind == MOUNT_WRITABLE || top->kind == old->kind);
}

static int open_point(const Plan *plan, const Mount *top, int whole)
{
    const Mount *parent = &plan->items[top->parent];
    int point = open_exactly(AT_FDCWD, top->path);
    if (mount_shows_machine(parent->kind) || is_mount_root(point))
        return point;
    close_descriptor(&point);
    point = point_create_live(top->path, whole, parent->kind);
    if (point < 0 || !mounts_need_pins(plan, top))
        return point;
    close(point);
    autoclose int folder = open_exactly(AT_FDCWD, parent->path);
    return point_pin_parents(folder, path_rest(top->path, parent->path))
               ? open_exactly(AT_FDCWD, top->path)
               : -1;
}

/* For when the mounts at `top` are out of view, and safe at a spare point. */
static void drop_kept_copies(const Change *change, const char *top)
{
    autolist points = mounts_kept_on_fuse(&change->before->plan, top, change->namespaces);
    EACH(point, &points)
        delete_point(change->namespaces, *point);
}

static bool install(Change *change, const Mount *top, int whole)
{
    const Plan *plan = &change->order->plan;
    Namespaces *namespaces = change->namespaces;
    autoclose int point = open_point(plan, top, whole);
    autoset kept = find_kept(change, top->path);
    autofree int *in_view = xcalloc(kept.list.count + 1, sizeof *in_view);
    for (size_t i = 0; i < kept.list.count; i++)
        in_view[i] = open_exactly(AT_FDCWD, kept.list.items[i]);

    const bool placed =
        point >= 0 && replace(change, top->path, whole, keeps_old_mount(change, top));
    for (size_t i = 0; i < kept.list.count; i++) {
        if (placed)
            move_kept(change, kept.list.items[i], in_view[i]);
        close_descriptor(&in_view[i]);
    }
    if (!placed)
        return false;
    forget(namespaces, top->path, &kept);
    EACH(mount, plan)
        if (path_below(mount->path, top->path) && mount_is_attached(mount->kind) &&
            !set_has_around(&kept, mount->path))
            own_mount_set(namespaces, mount->path, open_exactly(AT_FDCWD, mount->path));
    /* A program may be working in a mount that stays covered. */
    if (!plan_has_writable(plan, top->path))
        tree_set_read_only_recursive(own_mount_at(namespaces, top->path));
    drop_kept_copies(change, top->path);
    /* The grant is in place, and would be less safe than the user was told. */
    if (!mounts_keep_attached(plan, top->path, namespaces))
        _exit(STATUS_FAILURE);
    return true;
}

/* Whether the folder around `path` shows all that the sandbox should see there, and no more. */
static bool needs_no_mount(const GuardOrder *order, const char *path)
{
    EACH(mount, &order->plan)
        if (path_within(mount->path, path) && !mount->redundant)
            return false;
    EACH(guarded, &order->guarded)
        if (guard_restricts(guarded->kind) && path_within(guarded->path, path) &&
            access(guarded->path, F_OK) == 0)
            return false;
    return true;
}

/* Takes away the guard's mounts at `path`. False if the same mount is in view afterwards. */
static bool uncover(Change *change, const char *path)
{
    Namespaces *namespaces = change->namespaces;
    autoclose int old = open_exactly(AT_FDCWD, path);
    old_views_add(&namespaces->old_views, change->before, path, old);
    if (own_mount_at(namespaces, path) >= 0)
        move_to_spare_point(change, own_mount_at(namespaces, path));
    autoclose int current = open_exactly(AT_FDCWD, path);
    if (is_mount_root(old) && is_same_mount(old, current))
        return false;
    own_mount_set(namespaces, path, -1);
    drop_kept_copies(change, path);
    forget(namespaces, path, &(Set){0});
    /* In a lasting folder, another sandbox may have its own mount on the same point. */
    const MountKind around = plan_kind_around(&change->order->plan, path);
    if (!mount_shows_machine(around) && around != MOUNT_KEPT)
        delete_point(namespaces, path);
    return true;
}

/* A revoked folder keeps a mount for as long as another grant lies in it. */
static void uncover_ancestors(Change *change)
{
    autofree char *path = path_parent(change->order->changed);
    for (; needs_no_mount(change->order, path); path_ascend(path))
        if (own_mount_at(change->namespaces, path) >= 0 &&
            plan_kind_around(&change->order->plan, path) != MOUNT_WRITABLE)
            uncover(change, path);
}

/* Whether `other` agrees with the mounts of `plan` at and below `top`. */
static bool has_same_kinds(const Plan *plan, const Plan *other, const char *top)
{
    EACH(mount, plan)
        if (path_within(mount->path, top) && mount_is_attached(mount->kind) &&
            plan_kind_at(other, mount->path) != mount->kind)
            return false;
    return true;
}

/* Whether the mounts at and below `top` are there already, as after allowing a path twice. */
static bool is_in_place(const Change *change, const Mount *top)
{
    const Plan *plan = &change->order->plan;
    EACH(mount, plan) {
        if (!path_within(mount->path, top->path) || !mount_is_attached(mount->kind))
            continue;
        autoclose int shown = open_exactly(AT_FDCWD, mount->path);
        if (shown < 0 ? !mount->optional
                      : !is_mount_root(shown) ||
                            (mount_shows_machine(mount->kind) && !is_planned_file(shown, mount)))
            return false;
    }
    return mount_shows_machine(top->kind) && own_mount_at(change->namespaces, top->path) >= 0 &&
           has_same_kinds(plan, &change->before->plan, top->path) &&
           has_same_kinds(&change->before->plan, plan, top->path);
}

/*
 * Mounts on themselves the writable folders that the new plan keeps from being renamed, outside the
 * changed path. Each gets a copy of what it shows, so the sandbox sees no difference.
 */
static MountResult pin_folders(const Change *change)
{
    Change pinning = {change->before, change->before, change->namespaces};
    EACH(mount, &change->order->plan) {
        if (mount->kind != MOUNT_WRITABLE || mount->optional ||
            path_within(mount->path, change->order->changed) ||
            plan_kind_around(&change->before->plan, mount->path) != MOUNT_WRITABLE)
            continue;
        autoclose int shown = open_exactly(AT_FDCWD, mount->path);
        if (shown < 0 || is_mount_root(shown))
            continue;
        autoclose int copy = tree_clone(shown, true);
        const Plan *plan = &pinning.order->plan;
        Mount pin = *mount;
        pin.parent = (size_t)(plan_mount_at(plan, mount->path) - plan->items);
        if (copy < 0 || !install(&pinning, &pin, copy))
            return (MountResult){errno, mount->path};
    }
    return (MountResult){0};
}

static MountResult apply(Change *change, const Mount *top)
{
    if (top->redundant && top->kind == MOUNT_READ_ONLY &&
        own_mount_at(change->namespaces, top->path) < 0)
        return (MountResult){0};
    if (needs_no_mount(change->order, top->path) && uncover(change, top->path)) {
        uncover_ancestors(change);
        return (MountResult){0};
    }
    if (is_in_place(change, top))
        return (MountResult){0};
    autoclose int whole = -1;
    const MountResult result =
        mounts_assemble(&change->order->plan, top, change->namespaces, &whole);
    if (!namespace_enter(change->namespaces->sandbox))
        _exit(STATUS_FAILURE);
    return result.error != 0 || install(change, top, whole) ? result
                                                            : (MountResult){errno, top->path};
}

MountResult mounts_change(const GuardOrder *before, const GuardOrder *order, Namespaces *namespaces)
{
    Change change = {before, order, .namespaces = namespaces};
    const Mount *top = plan_mount_at(&order->plan, order->changed);
    MountResult result = text_equal(top->path, order->changed)
                             ? pin_folders(&change)
                             : (MountResult){ENOENT, order->changed};
    if (result.error == 0)
        result = apply(&change, top);
    detach_old_trees(namespaces);
    return result;
}

static bool attach_socket(const Mount *step, const Namespaces *namespaces)
{
    autoclose int tree = namespace_enter(namespaces->machine) ? tree_for(step) : -1;
    const int cause = errno;
    if (!namespace_enter(namespaces->sandbox))
        _exit(STATUS_FAILURE);
    errno = cause;
    autoclose int point = tree >= 0 ? point_create_live(step->path, tree, MOUNT_SEALED) : -1;
    return point >= 0 && tree_attach(tree, point);
}

MountResult mounts_take_step(const Mount *step, const Namespaces *namespaces)
{
    bool done;
    if (step->kind == MOUNT_LINK) {
        autoclose int cover = open_exactly(AT_FDCWD, step->path);
        if (cover >= 0 && is_mount_root(cover))
            delete_point(namespaces, step->path);
        const char *rest;
        autoclose int tmpfs = point_open_tmpfs(step->path, &rest);
        done = tmpfs >= 0 && point_create_step(tmpfs, rest, step);
    } else {
        delete_point(namespaces, step->path);
        done = step->kind == MOUNT_MASK ? access(step->path, F_OK) != 0
                                        : attach_socket(step, namespaces);
    }
    return (MountResult){done ? 0 : errno, step->path};
}
