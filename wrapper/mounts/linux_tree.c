#include "wrapper/mounts/linux_tree.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/ipc/message.h"
#include "wrapper/mounts/tmpfs.h"
#include "wrapper/scope/private_data.h"

/* Only an attached file can be mounted elsewhere. No grant is ever made of this folder. */
#define MADE_FILES "/proc/sys"
#define BY_DESCRIPTOR "/proc/self/fd/%d"

enum {
    NO_PRIVILEGES = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
    DETACH = 2, /* this and the next are from <sys/mount.h>, which clashes with <linux/mount.h> */
    NO_FOLLOW = 8,
    BENEATH = 0x200 /* MOVE_MOUNT_BENEATH, which older headers lack */
};

int open_exactly(int folder, const char *path)
{
    const struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                                 .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
}

FileId file_id_at(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return (FileId){.kind = KIND_MISSING};
    const FileKind other = S_ISREG(status.st_mode) ? KIND_FILE : KIND_SPECIAL;
    return (FileId){S_ISDIR(status.st_mode) ? KIND_FOLDER : other, status.st_dev,
                    .inode = status.st_ino};
}

bool is_planned_file(int fd, const Mount *mount)
{
    const bool matches = !mount->must_match || file_id_equal(file_id_at(fd), mount->file_id);
    errno = TREE_CHANGED;
    return matches;
}

bool is_same_mount(int a, int b)
{
    struct statx one;
    struct statx other;
    return statx(a, "", AT_EMPTY_PATH, STATX_MNT_ID, &one) == 0 &&
           statx(b, "", AT_EMPTY_PATH, STATX_MNT_ID, &other) == 0 &&
           one.stx_mnt_id == other.stx_mnt_id;
}

bool is_mount_root(int fd)
{
    struct statx status;
    return statx(fd, "", AT_EMPTY_PATH, 0, &status) == 0 &&
           (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

static bool set_attributes(int tree, unsigned flags, struct mount_attr attributes)
{
    return syscall(SYS_mount_setattr, tree, "", AT_EMPTY_PATH | flags, &attributes,
                   sizeof attributes) == 0;
}

int tree_clone(int source, bool recursive)
{
    return (int)syscall(SYS_open_tree, source, "",
                        OPEN_TREE_CLONE | AT_EMPTY_PATH | (recursive ? AT_RECURSIVE : 0));
}

int tree_copy(int source, MountKind kind)
{
    /* What the machine mounts later would arrive writable, so a read-only tree is private. */
    struct mount_attr attributes = {.attr_set = NO_PRIVILEGES | MOUNT_ATTR_RDONLY,
                                    .propagation = MS_PRIVATE};
    if (mount_is_writable(kind) || kind == MOUNT_KEPT)
        attributes = (struct mount_attr){.attr_set = kind == MOUNT_DEVICE ? MOUNT_ATTR_NOSUID
                                                                          : NO_PRIVILEGES};
    int tree = tree_clone(source, true);
    if (tree >= 0 && !set_attributes(tree, AT_RECURSIVE, attributes))
        close_descriptor(&tree);
    return tree;
}

/* `options` are names and values in turn, and end with NULL. A switch has the value NULL. */
static int new_file_system(const char *type, const char *const *options, unsigned attributes)
{
    autoclose int context = (int)syscall(SYS_fsopen, type, 0);
    bool valid = context >= 0;
    for (; valid && *options != NULL; options += 2)
        valid = syscall(SYS_fsconfig, context, options[1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG,
                        options[0], options[1], 0) == 0;
    if (!valid || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return -1;
    return (int)syscall(SYS_fsmount, context, 0, attributes);
}

static int new_tmpfs(const Mount *mount)
{
    const char *mode = mount->kind != MOUNT_SEALED ? "0700" : mount->listable ? "0555" : "0111";
    autofree char *bytes = xasprintf("%" PRIu64, tmpfs_bytes(mount));
    autofree char *inodes = xasprintf("%" PRIu64, tmpfs_inodes(mount));
    return new_file_system("tmpfs",
                           (const char *[]){"mode", mode, "size", bytes, "nr_inodes", inodes, NULL},
                           NO_PRIVILEGES);
}

/* The supervisor serves it. The guard keeps no descriptor, so all calls fail once that has gone. */
static int new_home_fs(const Mount *mount)
{
    autoclose int device = open("/dev/fuse", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    autofree char *fd = xasprintf("%d", device);
    autofree char *user = xasprintf("%u", geteuid());
    autofree char *group = xasprintf("%u", getegid());
    autofree char *path = xstrdup(mount->path);
    int tree =
        device < 0
            ? -1
            : new_file_system("fuse",
                              (const char *[]){"fd", fd, "rootmode", "40111", "user_id", user,
                                               "group_id", group, "allow_other", NULL, NULL},
                              NO_PRIVILEGES);
    if (tree >= 0 &&
        !message_send_whole(GUARD_ORDERS, &(Message){FROM_GUARD_HOME, 0, path, device}))
        close_descriptor(&tree);
    return tree;
}

bool tree_is_served(int tree)
{
    struct statfs status;
    return fstatfs(tree, &status) == 0 && status.f_type == FUSE_SUPER_MAGIC;
}

/*
 * The folders are named by descriptor, since a path may hold the commas and colons of the options.
 * "volatile" spares each exit a sync of the whole file system.
 */
static int new_overlay(const Mount *mount, int real)
{
    autofree char *changes_path = private_data_layer(mount->source, mount->layer);
    autofree char *work_path = private_data_work(mount->source, mount->layer);
    autoclose int first = open_exactly(AT_FDCWD, mount->source);
    autoclose int changes = open_exactly(AT_FDCWD, changes_path);
    autoclose int work = open_exactly(AT_FDCWD, work_path);
    autofree char *lower = mount->layer == 0
                               ? xasprintf(BY_DESCRIPTOR, real)
                               : xasprintf(BY_DESCRIPTOR ":" BY_DESCRIPTOR, first, real);
    autofree char *upper = xasprintf(BY_DESCRIPTOR, changes);
    autofree char *scratch = xasprintf(BY_DESCRIPTOR, work);
    const int tree =
        new_file_system("overlay",
                        (const char *[]){"lowerdir", lower, "upperdir", upper, "workdir", scratch,
                                         "index", "off", "userxattr", NULL, "volatile", NULL, NULL},
                        NO_PRIVILEGES);
    /* The kernel has made folders of mode 0 there, at which rm -r and backups would fail. */
    unlinkat(work, "work/incompat/volatile/dirty", 0);
    unlinkat(work, "work/incompat/volatile", AT_REMOVEDIR);
    unlinkat(work, "work/incompat", AT_REMOVEDIR);
    (void)!fchmodat(work, "work", 0700, 0);
    return tree;
}

bool tree_forget_names(int tree)
{
    autoclose int context = (int)syscall(SYS_fspick, tree, "", FSPICK_EMPTY_PATH);
    return syscall(SYS_fsconfig, context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) == 0;
}

bool made_files_open(void)
{
    autoclose int tree = new_tmpfs(&(Mount){.kind = MOUNT_SEALED});
    autoclose int point = open_exactly(AT_FDCWD, MADE_FILES);
    return tree_attach(tree, point);
}

/*
 * Mounts with the same content share a file. /dev/null would not do as a cover: every write to it,
 * by any program on the machine, wakes those who watch the covered path.
 */
static int open_made_file(const Mount *mount)
{
    const char *text = mount->kind == MOUNT_MASK ? "" : mount->source;
    autofree char *path = xasprintf(MADE_FILES "/%d-%016" PRIx64, mount->kind, text_hash(text));
    const int made = open_exactly(AT_FDCWD, path);
    if (made >= 0)
        return made;
    if (mount->kind == MOUNT_REDIRECT)
        return symlinkat(text, AT_FDCWD, path) == 0 ? open_exactly(AT_FDCWD, path) : -1;
    const mode_t mode = text_starts(text, "#!") ? 0555 : 0444;
    autoclose int fd =
        open(path, O_WRONLY | O_CREAT | O_EXCL, mount->kind == MOUNT_MASK ? 0 : mode);
    return fd >= 0 && file_write_all(fd, text, strlen(text)) ? open_exactly(AT_FDCWD, path) : -1;
}

int tree_for(const Mount *mount)
{
    const int home = mount->hides_home ? new_home_fs(mount) : -1;
    if (home >= 0)
        return home;
    if (mount->kind == MOUNT_SEALED || mount->kind == MOUNT_PRIVATE)
        return new_tmpfs(mount);
    if (mount->kind == MOUNT_PTYS)
        return new_file_system("devpts", (const char *[]){"mode", "620", "ptmxmode", "666", NULL},
                               MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC);
    autoclose int source =
        mount_is_made_file(mount->kind)
            ? open_made_file(mount)
            : open_exactly(AT_FDCWD, mount->is_overlay ? mount->path : mount->source);
    if (source < 0 || (mount_shows_machine(mount->kind) && !is_planned_file(source, mount)))
        return -1;
    /* The kernel refuses an overlay on a folder with mounts in it, which then stays read-only. */
    const int overlay = mount->is_overlay ? new_overlay(mount, source) : -1;
    return overlay >= 0 ? overlay : tree_copy(source, mount->kind);
}

bool tree_set_writable(int tree, bool writable)
{
    return set_attributes(tree, 0,
                          writable
                              ? (struct mount_attr){.attr_clr = MOUNT_ATTR_RDONLY}
                              : (struct mount_attr){.attr_set = NO_PRIVILEGES | MOUNT_ATTR_RDONLY});
}

bool tree_set_read_only_recursive(int tree)
{
    return set_attributes(tree, AT_RECURSIVE, (struct mount_attr){.attr_set = MOUNT_ATTR_RDONLY});
}

static bool move(int tree, int point, unsigned flags)
{
    return tree >= 0 && point >= 0 &&
           syscall(SYS_move_mount, tree, "", point, "",
                   MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH | flags) == 0;
}

bool tree_attach(int tree, int point)
{
    return move(tree, point, 0);
}

bool tree_attach_beneath(int tree, int top)
{
    return move(tree, top, BENEATH);
}

bool tree_detach(const char *path)
{
    autofree char *parent = path_parent(path);
    autoclose int folder = open_exactly(AT_FDCWD, parent);
    return folder >= 0 && fchdir(folder) == 0 &&
           syscall(SYS_umount2, path_name(path), DETACH | NO_FOLLOW) == 0;
}
