#include "wrapper/sandbox/linux_mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <linux/openat2.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "banner/catalogue.h"

/* From <linux/mount.h>, which clashes with some versions of <sys/mount.h>. */
enum { TREE_CLONE = 1, MOVE_FROM_DESCRIPTOR = 0x04, MOVE_TO_DESCRIPTOR = 0x40 };

/* Opens the last name itself even if it is a link, and follows no link before it. */
static int open_exactly(int root, const char *path)
{
    const struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                                 .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS};
    int fd;
    /* EAGAIN means that a rename elsewhere raced with the lookup. */
    do
        fd = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    while (fd < 0 && errno == EAGAIN);
    return fd;
}

static bool is_in_place(const Mount *mount, int root)
{
    autoclose int fd = open_exactly(root, mount->path);
    struct statx status;
    if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_INO, &status) != 0)
        return false;
    errno = status.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT ? 0 : ENOSYS;
    const Identity *checked = &mount->identity;
    return (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 &&
           (checked->inode == 0 ||
            (checked->inode == status.stx_ino &&
             checked->device == makedev(status.stx_dev_major, status.stx_dev_minor)));
}

bool mounts_verify(const Plan *plan, int root, Error *error)
{
    EACH(mount, plan) {
        if (mount->kind >= MOUNT_UNLISTED || is_in_place(mount, root))
            continue;
        if (errno == ENOSYS)
            return fail(error, "%s", _("cannot start the sandbox: it needs Linux 5.8 or later"));
        fail(error, _("%s changed while the sandbox was starting"), mount->path);
        return advise(error, "%s", _("Nothing was run. Check what it is now, then try again."));
    }
    return true;
}

static bool pin_link(int root, const char *path)
{
    autoclose int link = open_exactly(root, path);
    autoclose int copy =
        (int)syscall(SYS_open_tree, link, "", TREE_CLONE | AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW);
    return copy >= 0 &&
           syscall(SYS_move_mount, copy, "", link, "", MOVE_FROM_DESCRIPTOR | MOVE_TO_DESCRIPTOR) == 0;
}

/* Whoever made a user namespace has every right in it, and may join it without privilege. */
static int pin_links_inside(const Plan *plan, int mounts)
{
    const int owner = ioctl(mounts, NS_GET_USERNS);
    if (owner < 0 || setns(owner, CLONE_NEWUSER) != 0 || setns(mounts, CLONE_NEWNS) != 0)
        return errno;
    const int root = open("/", O_PATH);
    EACH(mount, plan)
        if (mount->kind == MOUNT_PINNED_LINK && !pin_link(root, mount->path))
            return errno;
    return 0;
}

bool mounts_pin_links(const Plan *plan, int mounts, Error *error)
{
    const Mount *first = NULL;
    EACH(mount, plan)
        if (first == NULL && mount->kind == MOUNT_PINNED_LINK)
            first = mount;
    if (first == NULL)
        return true;

    const pid_t helper = fork();
    if (helper == 0)
        _exit(pin_links_inside(plan, mounts));
    int status = -1;
    if (helper > 0 && waitpid(helper, &status, 0) == helper && status == 0)
        return true;
    return fail(error, _("cannot protect %s: %s"), first->path,
                translate_errno(WIFEXITED(status) ? WEXITSTATUS(status) : errno));
}
