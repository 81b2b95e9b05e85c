#include "wrapper/sandbox/linux_mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <linux/nsfs.h>
#include <linux/openat2.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    INERT = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
    CHANGED = ESTALE
};

typedef struct {
    size_t step; /* that failed; the plan's count if it was none in particular */
    int error;   /* 0 on success */
} Outcome;

/* Opens the last name itself even if it is a link, and follows no link before it. */
static int open_exactly(int folder, const char *path)
{
    const struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                                 .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
}

static bool is_same(int fd, const Identity *checked)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return false;
    errno = CHANGED;
    return checked->inode == 0 ||
           (checked->inode == status.st_ino && checked->device == status.st_dev);
}

static bool restrict_tree(int tree, unsigned reach, uint64_t attributes)
{
    /* What the machine mounts later would arrive writable, so a read-only tree takes no part. */
    struct mount_attr change = {.attr_set = attributes,
                                .propagation = attributes & MOUNT_ATTR_RDONLY ? MS_PRIVATE : 0};
    return syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH | reach, &change, sizeof change) == 0;
}

static int copy_from_host(const Mount *mount)
{
    autoclose int source = open_exactly(AT_FDCWD, mount->source);
    if (source < 0 || (mount->kind != MOUNT_MASK && !is_same(source, &mount->identity)))
        return -1;
    const int tree =
        (int)syscall(SYS_open_tree, source, "", OPEN_TREE_CLONE | AT_EMPTY_PATH | AT_RECURSIVE);
    const uint64_t for_files = mount->kind == MOUNT_WRITABLE ? INERT : INERT | MOUNT_ATTR_RDONLY;
    const uint64_t attributes = mount->kind == MOUNT_DEVICE ? MOUNT_ATTR_NOSUID : for_files;
    return tree >= 0 && restrict_tree(tree, AT_RECURSIVE, attributes) ? tree : -1;
}

static int make_empty(const char *mode)
{
    autoclose int context = (int)syscall(SYS_fsopen, "tmpfs", 0);
    if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, "mode", mode, 0) != 0 ||
        syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return -1;
    return (int)syscall(SYS_fsmount, context, 0, INERT);
}

/* Makes the mount, not yet attached anywhere. Runs in a copy of the machine's own namespace. */
static bool prepare(const Mount *mount, int *tree)
{
    if (mount->kind <= MOUNT_PROC || mount->kind == MOUNT_COVER || mount->kind >= MOUNT_UNLISTED)
        return true;
    if (mount->kind == MOUNT_SEALED || mount->kind == MOUNT_PRIVATE)
        *tree = make_empty(mount->kind == MOUNT_SEALED ? "0111" : "0700");
    else
        *tree = copy_from_host(mount);
    return *tree >= 0;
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

    if (mount->kind == MOUNT_COVER && (trees[step] = copy_from_host(mount)) < 0)
        return false;
    const Mount *parent = &plan->items[mount->parent];
    const char *path = path_rest(mount->path, parent->path);
    const bool on_host = mount_shows_host(parent->kind);
    if (!on_host && !create(mount, trees[step], trees[mount->parent], path))
        return false;
    if (mount->kind >= MOUNT_UNLISTED)
        return true;
    autoclose int point = open_exactly(trees[mount->parent], path);
    if (point < 0 && errno == ENOENT && mount->kind == MOUNT_COVER)
        return true;
    return point >= 0 && (!on_host || is_same(point, &mount->identity)) &&
           syscall(SYS_move_mount, trees[step], "", point, "",
                   MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

/* Whoever made a user namespace has every right in it, and may join it without privilege. */
static bool become_owner(int mount_namespace)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    umask(0);
    autoclose int owner = ioctl(mount_namespace, NS_GET_USERNS);
    return owner >= 0 && setns(owner, CLONE_NEWUSER) == 0 && unshare(CLONE_NEWNS) == 0;
}

/* Runs in a process of its own, whose exit closes the descriptors. */
static Outcome carry_out(const Plan *plan, int mount_namespace)
{
    autofree int *trees = xcalloc(plan->count, sizeof *trees);
    if (!become_owner(mount_namespace))
        return (Outcome){plan->count, errno};
    for (size_t step = 0; step < plan->count; step++)
        if (!prepare(&plan->items[step], &trees[step]))
            return (Outcome){step, errno};
    if (setns(mount_namespace, CLONE_NEWNS) != 0)
        return (Outcome){plan->count, errno};
    for (size_t step = 0; step < plan->count; step++)
        if (!attach(plan, step, trees))
            return (Outcome){step, errno};
    for (size_t step = 0; step < plan->count; step++)
        if (plan->items[step].kind == MOUNT_SEALED &&
            !restrict_tree(trees[step], 0, MOUNT_ATTR_RDONLY))
            return (Outcome){step, errno};
    return (Outcome){plan->count, 0};
}

static bool explain(const Plan *plan, Outcome outcome, Error *error)
{
    if (outcome.error == ENOSYS)
        return fail(error, "%s", _("cannot start the sandbox: it needs Linux 5.12 or later"));
    if (outcome.step >= plan->count)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(outcome.error));
    const char *path = plan->items[outcome.step].path;
    if (outcome.error != CHANGED && outcome.error != ELOOP)
        return fail(error, _("cannot mount %s in the sandbox: %s"), path,
                    translate_errno(outcome.error));
    fail(error, _("%s changed while the sandbox was starting"), path);
    return advise(error, "%s", _("Nothing was run. Check what it is now, then try again."));
}

bool mounts_attach(const Plan *plan, int mount_namespace, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return explain(plan, (Outcome){plan->count, errno}, error);
    autoclose int report = ends[0];
    const pid_t helper = fork();
    if (helper == 0) {
        const Outcome outcome = carry_out(plan, mount_namespace);
        _exit(file_write_all(ends[1], &outcome, sizeof outcome) ? 0 : STATUS_FAILURE);
    }
    Outcome outcome = {plan->count, helper < 0 ? errno : EIO};
    close_descriptor(&ends[1]);
    const bool reported = read(report, &outcome, sizeof outcome) == sizeof outcome;
    if (helper > 0)
        waitpid(helper, NULL, 0);
    return (reported && outcome.step == plan->count && outcome.error == 0) ||
           explain(plan, outcome, error);
}
