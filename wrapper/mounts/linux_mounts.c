#include "wrapper/mounts/linux_mounts.h"

#include <sched.h>

#include "base/file.h"
#include "base/mountinfo.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/mounts/linux_points.h"
#include "wrapper/mounts/linux_tree.h"

/* For each step of a plan, its mount or -1. */
typedef struct {
    int *items;
    size_t count;
} Trees;

static void trees_free(Trees *trees)
{
    EACH(tree, trees)
        close_descriptor(tree);
    free(trees->items);
}

/* Makes the mounts at and below `top`, not yet attached anywhere. Runs in the machine's view. */
static MountResult prepare(const Plan *plan, const char *top, Trees *trees)
{
    *trees = (Trees){xcalloc(plan->count, sizeof(int)), 0};
    EACH(mount, plan) {
        const bool is_due = path_within(mount->path, top) && mount_is_attached(mount->kind) &&
                            !mount_is_bubblewraps(mount->kind);
        /* An overlay cannot be mounted twice. A live change moves the first to its new place. */
        Mount step = *mount;
        if (step.is_overlay && !text_equal(top, "/")) {
            step.is_overlay = false;
            step.source = step.path;
        }
        step.hides_home &= text_equal(top, "/");
        const int tree = is_due ? tree_for(&step) : -1;
        if (is_due && tree < 0 && !(mount->optional && (errno == ENOENT || errno == ENOTDIR)))
            return (MountResult){errno, mount->path};
        trees->items[trees->count++] = tree;
    }
    return (MountResult){0};
}

bool mounts_need_pins(const Plan *plan, const Mount *mount)
{
    const MountKind around = plan->items[mount->parent].kind;
    return (around == MOUNT_KEPT || around == MOUNT_PRIVATE) && mount->has_writable;
}

/* If FUSE fails to confirm a folder, as when its server has died, the kernel detaches all below. */
static bool lies_on_fuse(const Plan *plan, const Mount *mount, const Namespaces *namespaces)
{
    return namespaces->serves_home && plan->items[mount->parent].hides_home &&
           mount_is_attached(mount->kind);
}

bool mounts_keep_attached(const Plan *plan, const char *top, const Namespaces *namespaces)
{
    EACH(mount, plan)
        if ((plan->items[mount->parent].kind == MOUNT_KEPT ||
             lies_on_fuse(plan, mount, namespaces)) &&
            path_within(mount->path, top) && mount_is_attached(mount->kind) && mount->has_covers &&
            !point_keep_attached(mount->path))
            return false;
    return true;
}

List mounts_kept_on_fuse(const Plan *plan, const char *top, const Namespaces *namespaces)
{
    List points = {0};
    EACH(mount, plan)
        if (lies_on_fuse(plan, mount, namespaces) && path_within(mount->path, top) &&
            mount->has_covers)
            list_take(&points, point_kept_for(mount->path));
    return points;
}

bool mounts_are_in_view(const Plan *plan, const Namespaces *namespaces)
{
    EACH(mount, plan) {
        if (!lies_on_fuse(plan, mount, namespaces) || !mount->has_writable ||
            own_mount_at(namespaces, mount->path) < 0)
            continue;
        autoclose int shown = open_exactly(AT_FDCWD, mount->path);
        if (shown < 0 || !is_mount_root(shown))
            return false;
    }
    return true;
}

static bool attach(const Plan *plan, const Mount *mount, const Trees *trees)
{
    int *tree = &trees->items[mount - plan->items];
    if (mount_is_bubblewraps(mount->kind))
        return (*tree = open_exactly(AT_FDCWD, mount->path)) >= 0;
    const int folder = trees->items[mount->parent];
    if (mount->optional && (*tree < 0 || folder < 0))
        return true;

    /* Until its server has been asked, a FUSE root is root's, and nothing can be created in it. */
    if (mount->hides_home)
        file_id_at(*tree);
    const Mount *parent = &plan->items[mount->parent];
    const char *path = path_rest(mount->path, parent->path);
    const bool on_machine = mount_shows_machine(parent->kind);
    if (!mount_is_attached(mount->kind))
        return on_machine || point_create_step(folder, path, mount);
    if ((!on_machine && !point_create(folder, path, *tree, parent->kind)) ||
        (mounts_need_pins(plan, mount) && !point_pin_parents(folder, path)))
        return false;
    autoclose int point = open_exactly(folder, path);
    if (point >= 0 && (!on_machine || is_planned_file(point, mount)) && tree_attach(*tree, point))
        return true;
    close_descriptor(tree);
    return mount->optional && errno == ENOENT;
}

/* Attaches what lies in `top`, which is in place. Sealing comes last, as it ends all creating. */
static MountResult attach_below(const Plan *plan, const Mount *top, const Trees *trees)
{
    EACH(mount, plan)
        if (mount > top && path_within(mount->path, top->path) && !attach(plan, mount, trees))
            return (MountResult){errno, mount->path};
    EACH(mount, plan) {
        const int tree = trees->items[mount - plan->items];
        if (mount->kind == MOUNT_SEALED && tree >= 0 && !tree_set_writable(tree, false))
            return (MountResult){errno, mount->path};
    }
    return (MountResult){0};
}

MountResult mounts_attach(const Plan *plan, Namespaces *namespaces)
{
    if (!made_files_open())
        return (MountResult){errno, NULL};
    AUTO(trees_free) Trees trees = {0};
    MountResult result = prepare(plan, "/", &trees);
    if (result.error != 0)
        return result;
    if (!namespace_enter(namespaces->sandbox) || !attach(plan, plan->items, &trees))
        return (MountResult){errno, NULL};
    if ((result = attach_below(plan, plan->items, &trees)).error != 0)
        return result;
    EACH(mount, plan)
        namespaces->serves_home |=
            mount->hides_home && tree_is_served(trees.items[mount - plan->items]);
    if (!mounts_keep_attached(plan, "/", namespaces))
        return (MountResult){errno, NULL};
    EACH(mount, plan) {
        int *tree = &trees.items[mount - plan->items];
        if (*tree >= 0 && !mount_is_bubblewraps(mount->kind)) {
            own_mount_set(namespaces, mount->path, *tree);
            *tree = -1;
        }
    }
    namespaces->mountinfo = openat(namespaces->process, "mountinfo", O_RDONLY);
    return (MountResult){namespaces->mountinfo < 0 ? errno : 0, NULL};
}

/* The work is done out of the sandbox's sight, so that it never sees a blocked path uncovered. */
MountResult mounts_assemble(const Plan *plan, const Mount *top, const Namespaces *namespaces,
                            int *whole)
{
    if (!namespace_enter(namespaces->machine) || unshare(CLONE_NEWNS) != 0)
        return (MountResult){errno, top->path};
    AUTO(trees_free) Trees trees = {0};
    MountResult result = prepare(plan, top->path, &trees);
    if (result.error != 0)
        return result;
    const int tree = trees.items[top - plan->items];
    autoclose int point = open_exactly(AT_FDCWD, top->path);
    if (!tree_attach(tree, point))
        return (MountResult){errno, top->path};
    if ((result = attach_below(plan, top, &trees)).error != 0)
        return result;
    *whole = tree_clone(tree, true);
    return (MountResult){*whole < 0 ? errno : 0, top->path};
}

static void seal_listed(const Plan *plan, const char *lines)
{
    AUTO(mountinfo_free) MountInfo mounts = mountinfo_parse(lines);
    EACH(mount, &mounts) {
        const char *path = mount->items[MOUNTINFO_POINT];
        if (!text_starts(mount->items[MOUNTINFO_OPTIONS], "rw") ||
            plan_kind_at(plan, path) != MOUNT_READ_ONLY || plan_mount_at(plan, path)->is_overlay)
            continue;
        autoclose int point = open_exactly(AT_FDCWD, path);
        tree_set_writable(point, false);
    }
}

bool mounts_seal_next(const Plan *plan, Namespaces *namespaces)
{
    Buffer *text = &namespaces->unsealed;
    char bytes[4096];
    const ssize_t got = read(namespaces->mountinfo, bytes, sizeof bytes);
    if (got <= 0) {
        buffer_free(text);
        lseek(namespaces->mountinfo, 0, SEEK_SET);
        return false;
    }
    buffer_append(text, bytes, (size_t)got);
    autofree char *lines = buffer_finish(text);
    char *rest = strrchr(lines, '\n') ? strrchr(lines, '\n') + 1 : lines;
    buffer_add(text, rest);
    *rest = '\0';
    seal_listed(plan, lines);
    return true;
}

void mounts_seal_new(const Plan *plan, Namespaces *namespaces)
{
    buffer_free(&namespaces->unsealed);
    lseek(namespaces->mountinfo, 0, SEEK_SET);
    while (mounts_seal_next(plan, namespaces))
        continue;
}

void mounts_refresh(const Plan *plan, const Namespaces *namespaces)
{
    EACH(mount, plan)
        if (mount->is_overlay)
            tree_forget_names(own_mount_at(namespaces, mount->path));
}
