#include "wrapper/mounts/linux_mounts.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/mountinfo.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/mounts/linux_tree.h"

/* Makes the mount, not yet attached anywhere. Runs in the machine's view. */
static bool prepare(const Mount *mount, int *tree)
{
    *tree = -1;
    if (mount->kind <= MOUNT_PROC || mount->kind == MOUNT_COVER || mount->kind >= MOUNT_UNLISTED)
        return true;
    *tree = tree_for(mount);
    return *tree >= 0 || (mount->optional && (errno == ENOENT || errno == ENOTDIR));
}

static bool make_file(int folder, const char *path, const char *text)
{
    autoclose int fd =
        openat(folder, path, O_WRONLY | O_CREAT | O_EXCL, text_starts(text, "#!") ? 0555 : 0444);
    return fd >= 0 && file_write_all(fd, text, strlen(text));
}

/* Creates a step, or its mount point, in a folder of ours that nobody else has written. */
static bool create(const Mount *mount, int tree, int folder, const char *path)
{
    autofree char *partial = xstrdup(path);
    for (char *slash = partial; (slash = strchr(slash, '/')) != NULL; *slash++ = '/') {
        *slash = '\0';
        if (mkdirat(folder, partial, 0700) != 0 && errno != EEXIST)
            return false;
    }
    if (mount->kind == MOUNT_LINK)
        return symlinkat(mount->source, folder, path) == 0;
    if (mount->kind == MOUNT_FILE)
        return make_file(folder, path, mount->source);

    struct stat status;
    if (mount->kind != MOUNT_UNLISTED && fstat(tree, &status) == 0 && !S_ISDIR(status.st_mode))
        return make_file(folder, path, "");
    return mkdirat(folder, path, 0111) == 0 || errno == EEXIST;
}

static bool attach(const Plan *plan, size_t step, int *trees)
{
    const Mount *mount = &plan->items[step];
    if (mount->kind <= MOUNT_PROC)
        return (trees[step] = open_exactly(AT_FDCWD, mount->path)) >= 0;
    if (mount->kind == MOUNT_COVER && (trees[step] = tree_for(mount)) < 0)
        return false;
    if (mount->optional && (trees[step] < 0 || trees[mount->parent] < 0))
        return true;

    const Mount *parent = &plan->items[mount->parent];
    const char *path = path_rest(mount->path, parent->path);
    const bool on_machine = mount_shows_machine(parent->kind);
    if (!on_machine && !create(mount, trees[step], trees[mount->parent], path))
        return false;
    if (mount->kind >= MOUNT_UNLISTED)
        return true;

    autoclose int point = open_exactly(trees[mount->parent], path);
    const bool attached = point >= 0 && (!on_machine || is_same_file(point, &mount->file_id)) &&
                          tree_attach(trees[step], point);
    return attached || (mount->optional && errno == ENOENT);
}

/* Whoever made a user namespace has every right in it, and may join it without privilege. */
bool namespaces_open(Namespaces *namespaces, int mount_namespace)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    umask(0);
    *namespaces = (Namespaces){-1, mount_namespace, open("/proc/self", O_PATH), -1};
    autoclose int owner = ioctl(mount_namespace, NS_GET_USERNS);
    return owner >= 0 && setns(owner, CLONE_NEWUSER) == 0 && unshare(CLONE_NEWNS) == 0 &&
           (namespaces->machine = openat(namespaces->process, "ns/mnt", O_RDONLY)) >= 0;
}

bool namespace_enter(int view)
{
    return setns(view, CLONE_NEWNS) == 0;
}

MountResult mounts_attach(const Plan *plan, const Namespaces *namespaces)
{
    autofree int *trees = xcalloc(plan->count, sizeof *trees);
    for (size_t step = 0; step < plan->count; step++)
        if (!prepare(&plan->items[step], &trees[step]))
            return (MountResult){step, errno};
    if (!namespace_enter(namespaces->sandbox))
        return (MountResult){plan->count, errno};
    for (size_t step = 0; step < plan->count; step++)
        if (!attach(plan, step, trees))
            return (MountResult){step, errno};
    for (size_t step = 0; step < plan->count; step++) {
        if (plan->items[step].kind == MOUNT_SEALED && !tree_set_writable(trees[step], false))
            return (MountResult){step, errno};
        close_descriptor(&trees[step]);
    }
    return (MountResult){plan->count, 0};
}

/* Put together in the machine's view, so that no blocked path in it is ever seen bare. */
static MountResult assemble(const Plan *plan, size_t top, int *whole)
{
    autofree int *trees = xcalloc(plan->count, sizeof *trees);
    const char *path = plan->items[top].path;
    for (size_t step = top; step < plan->count; step++)
        if (path_within(plan->items[step].path, path) && !prepare(&plan->items[step], &trees[step]))
            return (MountResult){step, errno};
    autoclose int point = open_exactly(AT_FDCWD, path);
    if (!tree_attach(trees[top], point))
        return (MountResult){top, errno};
    for (size_t step = top + 1; step < plan->count; step++)
        if (path_below(plan->items[step].path, path) && !attach(plan, step, trees))
            return (MountResult){step, errno};
    for (size_t step = top; step < plan->count; step++)
        if (trees[step] > 0 && plan->items[step].kind == MOUNT_SEALED &&
            !tree_set_writable(trees[step], false))
            return (MountResult){step, errno};
    *whole = tree_clone(trees[top], true);
    for (size_t step = top; step < plan->count; step++)
        if (trees[step] > 0)
            close(trees[step]);
    return (MountResult){top, *whole >= 0 && tree_detach(path) ? 0 : errno};
}

/* The folder around it is ours, and may be sealed: a copy of its mount is not. */
static bool make_point(const Mount *mount, int tree)
{
    autofree char *root = xstrdup(mount->path);
    autoclose int folder = -1;
    do {
        path_ascend(root);
        close_descriptor(&folder);
        folder = open_exactly(AT_FDCWD, root);
    } while (folder < 0 ? errno == ENOENT : !is_mount_root(folder));
    autoclose int copy = tree_clone(folder, false);
    const Mount point = {.kind = MOUNT_WRITABLE};
    return copy >= 0 && tree_set_writable(copy, true) &&
           create(&point, tree, copy, path_rest(mount->path, root));
}

static bool is_granted_folder(const Plan *plan, const Mount *mount, const char *top)
{
    const Mount *parent = &plan->items[mount->parent];
    return mount->file_id.kind == KIND_FOLDER && mount_shows_machine(mount->kind) &&
           path_below(mount->path, top) &&
           (!path_below(parent->path, top) || !is_granted_folder(plan, parent, top));
}

static bool has_writable(const Plan *plan, const char *top)
{
    EACH(mount, plan)
        if (path_within(mount->path, top) && mount->kind != MOUNT_READ_ONLY &&
            mount_shows_machine(mount->kind))
            return true;
    return false;
}

MountResult mounts_graft(const Plan *plan, const char *path, const Namespaces *namespaces)
{
    size_t top = 0;
    while (top < plan->count &&
           !(text_equal(plan->items[top].path, path) && plan->items[top].kind < MOUNT_UNLISTED))
        top++;
    autoclose int whole = -1;
    const MountResult assembled =
        top < plan->count ? assemble(plan, top, &whole) : (MountResult){top, ENOENT};
    if (assembled.error != 0 || !namespace_enter(namespaces->sandbox))
        return assembled.error != 0 ? assembled : (MountResult){top, errno};

    /*
     * Programs are working in the grants below it, so those very mounts must stay the ones
     * in view.
     */
    autofree int *kept = xcalloc(plan->count, sizeof *kept);
    for (size_t step = top; step < plan->count; step++)
        kept[step] = is_granted_folder(plan, &plan->items[step], path)
                         ? open_exactly(AT_FDCWD, plan->items[step].path)
                         : -1;

    autoclose int point = open_exactly(AT_FDCWD, path);
    if (point < 0 && errno == ENOENT && !mount_shows_machine(plan_kind_around(plan, path)) &&
        make_point(&plan->items[top], whole))
        point = open_exactly(AT_FDCWD, path);
    /* A program may be working in what is covered. This fails while a file is open for writing. */
    if (point >= 0 && is_mount_root(point) && !has_writable(plan, path))
        tree_set_read_only_recursive(point);
    if (point < 0 || !tree_attach(whole, point))
        return (MountResult){top, errno};
    for (size_t step = top; step < plan->count; step++) {
        autoclose int place = kept[step] >= 0 && is_mount_root(kept[step])
                                  ? open_exactly(AT_FDCWD, plan->items[step].path)
                                  : -1;
        tree_attach(kept[step], place);
        close_descriptor(&kept[step]);
    }
    return (MountResult){plan->count, 0};
}

void mounts_seal_new(const Scope *scope, const Namespaces *namespaces)
{
    autofree char *text =
        lseek(namespaces->mountinfo, 0, SEEK_SET) == 0
            ? file_read_descriptor(namespaces->mountinfo, MOUNTINFO_MAX_BYTES, NULL)
            : NULL;
    AUTO(mountinfo_free) MountInfo mounts = mountinfo_parse(text);
    EACH(mount, &mounts) {
        const char *path = mount->items[MOUNTINFO_POINT];
        if (!text_starts(mount->items[MOUNTINFO_OPTIONS], "rw") ||
            scope_decide(scope, path).zone != ZONE_READ_ONLY)
            continue;
        autoclose int point = open_exactly(AT_FDCWD, path);
        tree_set_writable(point, false);
    }
}

bool mounts_explain(const Plan *plan, MountResult outcome, Error *error)
{
    if (outcome.error == ENOSYS)
        return fail(error, "%s", _("cannot start the sandbox: it needs Linux 5.12 or later"));
    if (outcome.step >= plan->count)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(outcome.error));
    const char *path = plan->items[outcome.step].path;
    if (outcome.error != TREE_CHANGED && outcome.error != ELOOP)
        return fail(error, _("cannot mount %s in the sandbox: %s"), path,
                    translate_errno(outcome.error));
    fail(error, _("%s changed while the sandbox was starting"), path);
    return advise(error, "%s", _("Nothing was run. Check what it is now, then try again."));
}
