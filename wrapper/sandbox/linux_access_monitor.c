/* seccomp holds each file call until this thread has seen it. Only the mounts refuse any. */
#include <linux/seccomp.h>
#include <sys/ioctl.h>

#include "base/file.h"
#include "base/path.h"
#include "wrapper/init/linux_seccomp.h"
#include "wrapper/machine/denial.h"
#include "wrapper/sandbox/access_monitor.h"
#include "wrapper/sandbox/linux_caller.h"

/* From Linux 6.6: switch to the listener and back on the same processor. */
#define SET_FLAGS SECCOMP_IOW(4, __u64)
enum {
    SYNC_WAKE_UP = 1
};

static void judge_call(AccessMonitor *monitor, const struct seccomp_notif *notice)
{
    const FileCall *call = seccomp_file_call(notice->data.arch, notice->data.nr);
    uint64_t arguments[COUNT(notice->data.args)];
    memcpy(arguments, notice->data.args, sizeof arguments);
    const FileAccess access =
        call ? caller_access((pid_t)notice->pid, call, arguments) : (FileAccess){0};
    autofree char *path = access.path;
    const Scope *scope = access_monitor_scope(monitor);
    AUTO(denial_free) Denial denial = {0};
    if (path == NULL || !denial_judge(scope, path, access.use == USE_WRITE, &denial) ||
        (access.use == USE_STAT && !denial_of_stat_matters(scope, path)))
        return;
    autofree char *program = caller_name((pid_t)notice->pid);
    access_monitor_report(monitor->reports, program, &denial, -1);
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
