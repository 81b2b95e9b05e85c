/* The kernel is asked through sock_diag(7), which knows each socket's file whatever its name. */
#include "wrapper/sandbox/linux_sockets.h"

#include <dirent.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>

#include "base/path.h"
#include "base/text.h"
#include "wrapper/limits/linux_procfs.h"

enum {
    MINOR_BITS = 20 /* of a device number as the kernel keeps it */
};

/* On btrfs, stat(2) gives another device, so the name may stand in for that. */
static bool is_bound_to(const char *attributes, size_t length, const char *path,
                        const struct stat *file)
{
    struct unix_diag_vfs bound = {0};
    autofree char *name = NULL;
    struct rtattr head;
    for (size_t at = 0; at + sizeof head <= length; at += RTA_ALIGN(MAX(head.rta_len, 1U))) {
        memcpy(&head, attributes + at, sizeof head);
        if (head.rta_type == UNIX_DIAG_VFS)
            memcpy(&bound, attributes + at + sizeof head, sizeof bound);
        if (head.rta_type == UNIX_DIAG_NAME && name == NULL)
            name = xstrndup(attributes + at + sizeof head, head.rta_len - sizeof head);
    }
    return name != NULL && bound.udiag_vfs_ino == (uint32_t)file->st_ino &&
           (bound.udiag_vfs_dev == (major(file->st_dev) << MINOR_BITS | minor(file->st_dev)) ||
            text_ends(name, path_name(path)));
}

/* The inode numbers of the sockets that are bound to it. */
static List find_bound(const char *path, const struct stat *file)
{
    const struct {
        struct nlmsghdr header;
        struct unix_diag_req body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
                 {AF_UNIX, .udiag_states = ~0U, .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_VFS}};
    autoclose int diag = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    List found = {0};
    char bytes[32768];
    ssize_t got = send(diag, &request, sizeof request, 0);
    while (got > 0 && (got = recv(diag, bytes, sizeof bytes, 0)) > 0) {
        struct {
            struct nlmsghdr header;
            struct unix_diag_msg body;
        } reply;
        for (size_t at = 0; at < (size_t)got; at += NLMSG_ALIGN(reply.header.nlmsg_len)) {
            memcpy(&reply, bytes + at, MIN(sizeof reply, (size_t)got - at));
            if (reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return found;
            /* What a listener has accepted has its file too. */
            if ((reply.body.udiag_state != TCP_ESTABLISHED ||
                 reply.body.udiag_type == SOCK_DGRAM) &&
                is_bound_to(bytes + at + sizeof reply, reply.header.nlmsg_len - sizeof reply, path,
                            file))
                list_take(&found, xasprintf("%u", reply.body.udiag_ino));
        }
    }
    return found;
}

/* A program that is not dumpable, as ssh-agent is, shows only fdinfo. That needs Linux 5.14. */
static bool names_socket(int proc, const char *pid, const char *descriptor, const char *inode)
{
    autofree char *link = xasprintf("%s/fd/%s", pid, descriptor);
    char text[256] = "";
    if (readlinkat(proc, link, text, sizeof text - 1) > 0) {
        autofree char *target = xasprintf("socket:[%s]", inode);
        return text_equal(text, target);
    }
    autofree char *info = xasprintf("%s/fdinfo/%s", pid, descriptor);
    autofree char *lines = xasprintf("\nino:\t%s\nscm_fds:", inode);
    autoclose int fd = openat(proc, info, O_RDONLY | O_CLOEXEC);
    return read(fd, text, sizeof text - 1) > 0 && strstr(text, lines) != NULL;
}

static bool is_held(int proc, const char *inode)
{
    autolist pids = procfs_numbers(proc, ".");
    EACH(pid, &pids) {
        autofree char *folder = path_join(*pid, "fdinfo");
        autolist descriptors = procfs_numbers(proc, folder);
        EACH(descriptor, &descriptors)
            if (names_socket(proc, *pid, *descriptor, inode))
                return true;
    }
    return false;
}

/* bind(2) creates the file first, and keeps its folder locked until the socket has it. */
static void await_binding(const char *path)
{
    autofree char *parent = path_parent(path);
    DIR *folder = opendir(parent);
    if (folder == NULL)
        return;
    (void)!readdir(folder);
    closedir(folder);
}

bool socket_is_bound_outside(const char *path, int proc)
{
    struct stat file;
    if (lstat(path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return false;
    await_binding(path);
    autolist before = find_bound(path, &file);
    EACH(socket, &before) {
        /* One of the sandbox's own may have been closed meanwhile, or have gone to a new child. */
        autolist after = is_held(proc, *socket) ? (List){0} : find_bound(path, &file);
        if (list_has(&after, *socket) && !is_held(proc, *socket))
            return true;
    }
    return false;
}
