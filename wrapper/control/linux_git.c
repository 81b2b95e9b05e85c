/*
 * seccomp holds git's calls that delete or rename. Those that only a mount is in the way of go to
 * the supervisor, so git keeps its own checks, messages and exit status.
 */
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/control/git_run.h"
#include "wrapper/control/inside.h"
#include "wrapper/ipc/message.h"

enum {
    NONE = -1
};

/* The indexes of a call's paths. Unless `from` is the first, a folder comes before each. */
static const struct {
    int number;
    int from;
    int to;
} calls[] = {{SCMP_SYS(unlink), 0, NONE}, {SCMP_SYS(rmdir), 0, NONE},
             {SCMP_SYS(rename), 0, 1},    {SCMP_SYS(unlinkat), 1, NONE},
             {SCMP_SYS(renameat), 1, 3},  {SCMP_SYS(renameat2), 1, 3}};

/* -1 if calls are held for another listener already, as under --watch. */
static int hold_calls(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result = filter ? seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW) : -1;
    for (size_t i = 0; i < COUNT(calls) && result == 0; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_NOTIFY, calls[i].number, 0);
    result = result == 0 && seccomp_load(filter) == 0 ? seccomp_notify_fd(filter) : -1;
    seccomp_release(filter);
    return result;
}

/* The path in that argument, with its folder made real. NULL if it cannot be found out. */
static char *read_path(const struct seccomp_notif *notice, int index, bool has_folder)
{
    autofree char *memory = xasprintf("/proc/%u/mem", notice->pid);
    autoclose int fd = open(memory, O_RDONLY | O_CLOEXEC);
    char text[PATH_MAX + 1] = "";
    if (fd < 0 || pread(fd, text, PATH_MAX, (off_t)notice->data.args[index]) <= 0 || *text == '\0')
        return NULL;
    for (size_t end = strlen(text); end > 1 && text[end - 1] == '/';)
        text[--end] = '\0';
    const int folder = has_folder ? (int)notice->data.args[index - 1] : AT_FDCWD;
    autofree char *start = folder == AT_FDCWD ? xasprintf("/proc/%u/cwd", notice->pid)
                                              : xasprintf("/proc/%u/fd/%d", notice->pid, folder);
    autofree char *path = path_join(start, text);
    autofree char *parent = path_parent(path);
    autofree char *real = file_real_path(parent);
    return real ? path_join(real, path_name(path)) : NULL;
}

/* 0 if nothing is there. */
static uint64_t mount_of(const char *path)
{
    struct statx status;
    return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_MNT_ID, &status) == 0
               ? status.stx_mnt_id
               : 0;
}

static bool is_mount_in_the_way(const char *from, const char *to)
{
    autofree char *source = path_parent(from);
    autofree char *target = path_parent(to ? to : from);
    const uint64_t mount = mount_of(from);
    struct statvfs status;
    return mount != 0 && (mount != mount_of(source) || mount != mount_of(target) ||
                          (statvfs(source, &status) == 0 && status.f_flag & ST_RDONLY));
}

/* False if the kernel should answer the call. */
static bool have_it_done(const struct seccomp_notif *notice, int *error)
{
    size_t i = 0;
    while (i < COUNT(calls) && calls[i].number != notice->data.nr)
        i++;
    if (i == COUNT(calls) || (calls[i].number == SCMP_SYS(renameat2) && notice->data.args[4] != 0))
        return false;
    const bool renames = calls[i].to != NONE;
    autofree char *from = read_path(notice, calls[i].from, calls[i].from > 0);
    autofree char *to = renames ? read_path(notice, calls[i].to, calls[i].from > 0) : NULL;
    if (from == NULL || (renames && to == NULL))
        return false;
    /* In a git folder that has been moved, this file is a mount point that no path shows. */
    if (renames && text_ends(to, "/config") && !is_mount_in_the_way(from, to)) {
        *error = rename(from, to) == 0 ? 0 : errno;
        if (*error != EBUSY)
            return true;
    } else if (!is_mount_in_the_way(from, to)) {
        return false;
    }
    autofree char *paths = xasprintf("%s//%s", from, to ? to : "");
    bool is_done = false;
    autofree char *answer = inside_call("detach", paths, &is_done);
    uint64_t number = EBUSY;
    if (answer != NULL)
        text_number(answer, INT_MAX, &number);
    *error = (int)number;
    return is_done || number != EBUSY;
}

/* Answers until `process` has ended, or with -1 until no process is left that could call. */
static void serve(int listener, int process)
{
    struct pollfd ready[] = {{listener, POLLIN, 0}, {process, POLLIN, 0}};
    while (ready[1].revents == 0 && (ready[0].revents & ~POLLIN) == 0) {
        struct seccomp_notif notice = {0};
        if (poll(ready, COUNT(ready), -1) <= 0 || !(ready[0].revents & POLLIN) ||
            ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0)
            continue;
        int error = 0;
        const struct seccomp_notif_resp answer =
            have_it_done(&notice, &error)
                ? (struct seccomp_notif_resp){notice.id, .error = -error}
                : (struct seccomp_notif_resp){notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
}

/* git may leave `gc` running, whose calls would fail without a listener. */
static void serve_leftovers(int listener)
{
    struct pollfd ended = {listener, 0, 0};
    if (poll(&ended, 1, 0) != 0 || fork() != 0)
        return;
    setsid();
    dup2(listener, 0);
    closefrom(1);
    serve(0, -1);
    _exit(0);
}

int git_run(const GitCall *call)
{
    int ends[2];
    const pid_t child = socket_pair_open(ends) ? git_fork() : -1;
    if (child == 0) {
        const int listener = hold_calls();
        message_send_descriptor(ends[1], 0, 0, listener);
    }
    if (child <= 0)
        git_become(call);
    close(ends[1]);
    autoclose int channel = ends[0];
    autoclose int process = (int)syscall(SYS_pidfd_open, child, 0);
    automessage message = {.fd = -1};
    if (message_receive(channel, &message) && message.fd >= 0)
        serve(message.fd, process);
    const int status = git_wait(child);
    if (message.fd >= 0)
        serve_leftovers(message.fd);
    return status;
}
