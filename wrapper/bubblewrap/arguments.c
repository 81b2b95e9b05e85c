#include "base/path.h"
#include "base/text.h"
#include "wrapper/bubblewrap/plan.h"

static const char *const isolation[] = {
    "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-cgroup-try",
    /* Started by root, bubblewrap would keep every capability. */
    "--cap-drop", "ALL",
    /* Its own PID 1 would stay outside the seccomp filter, with its memory open to the sandbox. */
    "--as-pid-1", "--die-with-parent", "--chdir", "/", NULL};

static void add_mount(List *arguments, const Mount *mount)
{
    const char *path = mount->path;
    switch (mount->kind) {
    case MOUNT_READ_ONLY:
        LIST_ADD(arguments, "--ro-bind", path, path);
        break;
    case MOUNT_WRITABLE:
        LIST_ADD(arguments, "--bind", path, path);
        break;
    case MOUNT_SEALED:
        LIST_ADD(arguments, "--perms", "0111", "--tmpfs", path);
        break;
    case MOUNT_PRIVATE:
        LIST_ADD(arguments, "--perms", "0700", "--tmpfs", path);
        break;
    case MOUNT_MASK:
        /* Plain binds are "nodev", so opening this gives EACCES. */
        LIST_ADD(arguments, "--ro-bind", "/dev/null", path);
        break;
    case MOUNT_PROC:
        LIST_ADD(arguments, "--proc", path);
        break;
    case MOUNT_DEV:
        LIST_ADD(arguments, "--dev", path);
        break;
    case MOUNT_UNLISTED:
        LIST_ADD(arguments, "--dir", path, "--chmod", "0111", path);
        break;
    case MOUNT_LINK:
        LIST_ADD(arguments, "--symlink", mount->target, path);
        break;
    case MOUNT_PINNED_LINK:
        break;
    }
}

static void add_session(List *arguments, const Session *session)
{
    LIST_ADD(arguments, "--ro-bind", session->binary, PLAN_SESSION_FOLDER "/" SESSION_BINARY);
    for (size_t i = 0; i < session->files.count; i++) {
        const Embedded *file = &session->files.items[i];
        autofree char *fd = xasprintf("%zu", PLAN_FIRST_FILE + i);
        autofree char *path = path_join(PLAN_SESSION_FOLDER, file->name);
        LIST_ADD(arguments, "--perms", text_starts(file->text, "#!") ? "0555" : "0444", "--file",
                 fd, path);
    }
}

List plan_arguments(const Plan *plan, Network network, const Session *session)
{
    List arguments = {0};
    list_add_all(&arguments, isolation);
    if (network != NETWORK_OPEN)
        list_add(&arguments, "--unshare-net");
    EACH(mount, plan)
        add_mount(&arguments, mount);
    add_session(&arguments, session);
    EACH(mount, plan)
        if (mount->kind == MOUNT_SEALED)
            LIST_ADD(&arguments, "--remount-ro", mount->path);
    return arguments;
}
