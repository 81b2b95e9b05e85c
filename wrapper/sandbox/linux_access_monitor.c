/* seccomp holds each file call until this thread has seen it. Only the mounts refuse any. */
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include "base/file.h"
#include "base/path.h"
#include "wrapper/init/linux_seccomp.h"
#include "wrapper/machine/denial.h"
#include "wrapper/sandbox/access_monitor.h"

/* From Linux 6.6: switch to the listener and back on the same processor. */
#define SET_FLAGS SECCOMP_IOW(4, __u64)
enum {
    SYNC_WAKE_UP = 1,
    PAGE = 4096
};

static char *read_path(pid_t pid, const FileCall *call, const __u64 *arguments)
{
    char text[PATH_MAX + 1] = "";
    const uint64_t address = arguments[call->path];
    const size_t first = PAGE - address % PAGE;
    /* NOLINTBEGIN(performance-no-int-to-ptr): these are addresses in another process */
    const struct iovec remote[] = {{(void *)(uintptr_t)address, first},
                                   {(void *)(uintptr_t)(address + first), PATH_MAX - first}};
    /* NOLINTEND(performance-no-int-to-ptr) */
    if (process_vm_readv(pid, &(struct iovec){text, PATH_MAX}, 1, remote, COUNT(remote), 0) <= 0 ||
        *text == '\0')
        return NULL;
    if (*text == '/')
        return xstrdup(text);

    const int folder = call->path > 0 ? (int)arguments[call->path - 1] : AT_FDCWD;
    autofree char *link = folder == AT_FDCWD ? xasprintf("/proc/%d/cwd", pid)
                                             : xasprintf("/proc/%d/fd/%d", pid, folder);
    char start[PATH_MAX] = "";
    return readlink(link, start, sizeof start - 1) > 0 && *start == '/' ? path_join(start, text)
                                                                        : NULL;
}

static char *program_name(pid_t pid)
{
    autofree char *path = xasprintf("/proc/%d/comm", pid);
    char *name = file_read(path, 64, NULL);
    return name ? name : xstrdup("?");
}

static void judge_call(AccessMonitor *monitor, const struct seccomp_notif *notice)
{
    const FileCall *call = seccomp_file_call(notice->data.arch, notice->data.nr);
    autofree char *path = call ? read_path((pid_t)notice->pid, call, notice->data.args) : NULL;
    if (path == NULL)
        return;
    const uint64_t flags = call->use == USE_BY_FLAGS ? notice->data.args[call->path + 1] : 0;
    const bool writes = call->use == USE_WRITE || (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0;
    const Scope *scope = access_monitor_scope(monitor);
    AUTO(denial_free) Denial denial = {0};
    if (!denial_judge(scope, path, writes, &denial) ||
        (call->use == USE_STAT && !denial_of_stat_matters(scope, path)))
        return;
    autofree char *program = program_name((pid_t)notice->pid);
    access_monitor_report(monitor, program, &denial);
}

void *access_monitor_run(void *context)
{
    AccessMonitor *monitor = context;
    ioctl(monitor->source, SET_FLAGS, SYNC_WAKE_UP);
    for (struct pollfd listener = {monitor->source, POLLIN, 0};
         poll(&listener, 1, -1) > 0 && listener.revents == POLLIN;) {
        struct seccomp_notif notice = {0};
        if (ioctl(monitor->source, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0)
            continue;
        judge_call(monitor, &notice);
        ioctl(monitor->source, SECCOMP_IOCTL_NOTIF_SEND,
              &(struct seccomp_notif_resp){notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
    }
    return NULL;
}
