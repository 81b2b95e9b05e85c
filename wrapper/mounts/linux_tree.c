#include "wrapper/mounts/linux_tree.h"

#include <linux/mount.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include "base/path.h"

/* <sys/mount.h> and <linux/mount.h> cannot both be included. */
enum {
    INERT = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
    DETACH = 2,
    NO_FOLLOW = 8
};

int open_exactly(int folder, const char *path)
{
    const struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                                 .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
}

bool is_same_file(int fd, const FileId *checked)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return false;
    errno = TREE_CHANGED;
    return checked->inode == 0 ||
           (checked->inode == status.st_ino && checked->device == status.st_dev);
}

bool is_mount_root(int fd)
{
    struct statx status;
    return statx(fd, "", AT_EMPTY_PATH, 0, &status) == 0 &&
           (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

static bool change(int tree, unsigned reach, struct mount_attr attributes)
{
    return syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH | reach, &attributes,
                   sizeof attributes) == 0;
}

int tree_clone(int source, bool whole)
{
    return (int)syscall(SYS_open_tree, source, "",
                        OPEN_TREE_CLONE | AT_EMPTY_PATH | (whole ? AT_RECURSIVE : 0));
}

int tree_copy(int source, MountKind kind)
{
    /* What the machine mounts later would arrive writable, so a read-only tree takes no part. */
    struct mount_attr attributes = {.attr_set = INERT | MOUNT_ATTR_RDONLY,
                                    .propagation = MS_PRIVATE};
    if (kind == MOUNT_WRITABLE || kind == MOUNT_DEVICE)
        attributes =
            (struct mount_attr){.attr_set = kind == MOUNT_DEVICE ? MOUNT_ATTR_NOSUID : INERT};
    int tree = tree_clone(source, true);
    if (tree >= 0 && !change(tree, AT_RECURSIVE, attributes))
        close_descriptor(&tree);
    return tree;
}

/* `options` are names and values in turn, and end with NULL. */
static int make_new(const char *type, const char *const *options, unsigned attributes)
{
    autoclose int context = (int)syscall(SYS_fsopen, type, 0);
    bool valid = context >= 0;
    for (; valid && *options != NULL; options += 2)
        valid = syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, options[0], options[1], 0) == 0;
    if (!valid || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return -1;
    return (int)syscall(SYS_fsmount, context, 0, attributes);
}

int tree_for(const Mount *mount)
{
    if (mount->kind == MOUNT_SEALED || mount->kind == MOUNT_PRIVATE)
        return make_new(
            "tmpfs", (const char *[]){"mode", mount->kind == MOUNT_SEALED ? "0111" : "0700", NULL},
            INERT);
    if (mount->kind == MOUNT_PTYS)
        return make_new("devpts", (const char *[]){"mode", "620", "ptmxmode", "666", NULL},
                        MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC);
    autoclose int source = open_exactly(AT_FDCWD, mount->source);
    if (source < 0 || (mount->kind != MOUNT_MASK && !is_same_file(source, &mount->file_id)))
        return -1;
    return tree_copy(source, mount->kind);
}

bool tree_set_writable(int tree, bool writable)
{
    return change(tree, 0,
                  writable ? (struct mount_attr){.attr_clr = MOUNT_ATTR_RDONLY}
                           : (struct mount_attr){.attr_set = INERT | MOUNT_ATTR_RDONLY});
}

bool tree_set_read_only_recursive(int tree)
{
    return change(tree, AT_RECURSIVE, (struct mount_attr){.attr_set = MOUNT_ATTR_RDONLY});
}

bool tree_attach(int tree, int point)
{
    return tree >= 0 && point >= 0 &&
           syscall(SYS_move_mount, tree, "", point, "",
                   MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

bool tree_detach(const char *path)
{
    autofree char *parent = path_parent(path);
    autoclose int folder = open_exactly(AT_FDCWD, parent);
    return folder >= 0 && fchdir(folder) == 0 &&
           syscall(SYS_umount2, path_name(path), DETACH | NO_FOLLOW) == 0;
}
