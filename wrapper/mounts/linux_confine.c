#include "wrapper/mounts/linux_confine.h"

#include <linux/capability.h>
#include <linux/nsfs.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/list.h"

/* These are names, because not every architecture has every call. */
static const char calls[] =
    "brk mmap mmap2 mremap munmap madvise getrandom exit_group restart_syscall sigaltstack capset "
    "read write dup close lseek _llseek poll ppoll ppoll_time64 sendmsg recvmsg shutdown "
    "geteuid geteuid32 getegid getegid32 fstatfs fstatfs64 "
    "openat openat2 access faccessat fstat fstat64 fstatat64 newfstatat statx fchdir "
    "readlinkat fchmodat mkdirat mknodat symlinkat unlinkat renameat renameat2 inotify_init1 inotify_add_watch inotify_rm_watch "
    "setns open_tree move_mount mount_setattr fsopen fspick fsconfig fsmount umount2";

static const struct {
    int call;
    struct scmp_arg_cmp test;
} calls_with_limits[] = {
    {SCMP_SYS(unshare), {0, SCMP_CMP_EQ, CLONE_NEWNS, 0}},
    {SCMP_SYS(prctl), {0, SCMP_CMP_EQ, PR_SET_DUMPABLE, 0}},
    {SCMP_SYS(ioctl), {1, SCMP_CMP_EQ, NS_GET_USERNS, 0}},
    {SCMP_SYS(ioctl), {1, SCMP_CMP_EQ, SIOCOUTQ, 0}},
    {SCMP_SYS(fcntl), {1, SCMP_CMP_EQ, F_SETFD, 0}},
    {SCMP_SYS(fcntl64), {1, SCMP_CMP_EQ, F_SETFD, 0}},
    /* A datagram socket could send to any address. */
    {SCMP_SYS(socketpair), {1, SCMP_CMP_EQ, SOCK_STREAM, 0}},
};

bool guard_limit_calls(void)
{
    autolist names = list_split(calls, " ");
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int result = filter ? 0 : -ENOMEM;
    EACH(name, &names) {
        const int call = seccomp_syscall_resolve_name(*name);
        if (result == 0 && call != __NR_SCMP_ERROR)
            result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
    }
    for (size_t i = 0; i < COUNT(calls_with_limits) && result == 0; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls_with_limits[i].call, 1,
                                  calls_with_limits[i].test);
    /* Loading a filter also sets no_new_privs. */
    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}

bool guard_limit_privileges(void)
{
    /* To mount, to change mount namespaces, and to enter folders that the sandbox has closed. */
    const uint32_t needed = 1U << CAP_SYS_ADMIN | 1U << CAP_SYS_CHROOT | 1U << CAP_DAC_OVERRIDE;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2] = {{.effective = needed, .permitted = needed}};
    return syscall(SYS_capset, &header, sets) == 0 && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0;
}
