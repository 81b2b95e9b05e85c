#include "wrapper/mounts/tmpfs.h"
#include "wrapper/scope/private_data.h"

static const char *const isolation[] = {
    "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-cgroup-try",
    /* Started by root, bubblewrap would keep every capability. */
    "--cap-drop", "ALL",
    /* bubblewrap's own PID 1 would have no seccomp filter, and the sandbox could write to it. */
    "--as-pid-1", NULL};

static const struct {
    const char *option;
    const char *permissions;
    bool has_source;
} spellings[] = {
    [MOUNT_READ_ONLY] = {"--ro-bind", NULL, true},    [MOUNT_WRITABLE] = {"--bind", NULL, true},
    [MOUNT_DEVICE] = {"--dev-bind", NULL, true},      [MOUNT_KEPT] = {"--bind", NULL, true},
    [MOUNT_TEXT] = {"--ro-bind-data", "0444", false}, [MOUNT_REDIRECT] = {"--symlink", NULL, true},
    [MOUNT_MASK] = {"--ro-bind-data", "0000", false}, [MOUNT_SEALED] = {"--tmpfs", "0111", false},
    [MOUNT_PRIVATE] = {"--tmpfs", "0700", false},     [MOUNT_PTYS] = {"--devpts", NULL, false},
    [MOUNT_UNLISTED] = {"--dir", "0111", false},      [MOUNT_LINK] = {"--symlink", NULL, true},
    [MOUNT_FILE] = {"--file", NULL, false},
};

static void add_mount(List *options, const Mount *mount)
{
    if (mount->is_overlay) {
        autofree char *work = private_data_work(mount->source, 0);
        LIST_ADD(options, "--overlay-src", mount->path, "--overlay", mount->source, work,
                 mount->path);
        return;
    }
    if (mount->kind == MOUNT_SEALED || mount->kind == MOUNT_PRIVATE) {
        list_add(options, "--size");
        list_take(options, xasprintf("%ju", (uintmax_t)tmpfs_bytes(mount)));
    }
    if (spellings[mount->kind].permissions != NULL)
        LIST_ADD(options, "--perms", mount->listable ? "0555" : spellings[mount->kind].permissions);
    list_take(options,
              xasprintf("%s%s", spellings[mount->kind].option, mount->optional ? "-try" : ""));
    if (spellings[mount->kind].has_source)
        list_add(options, mount->source);
    list_add(options, mount->path);
}

List plan_bwrap_options(Network network)
{
    List options = {0};
    list_add_all(&options, isolation);
    if (network != NETWORK_OPEN)
        list_add(&options, "--unshare-net");
    LIST_ADD(&options, "--ro-bind", "/", "/", "--proc", "/proc");
    return options;
}

List plan_attached_options(const Plan *plan)
{
    List options = {0};
    EACH(mount, plan)
        if (!mount_is_bubblewraps(mount->kind))
            add_mount(&options, mount);
    EACH(mount, plan)
        if (mount->kind == MOUNT_SEALED)
            LIST_ADD(&options, "--remount-ro", mount->path);
    return options;
}
