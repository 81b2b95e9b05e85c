#include "wrapper/gate/confine.h"

#include <linux/capability.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/list.h"
#include "wrapper/gate/netns_socket.h"
#include "wrapper/gate/socket.h"
#include "wrapper/init/linux_landlock.h"

#define LOW_HALF 0xffffffffU
#define OPENS_FOR_WRITING (O_ACCMODE | O_CREAT | O_TRUNC)

enum {
    TENTATIVE_MILLISECONDS = 1000,
    LOOPBACK_INDEX = 1
};

/* The calls are given by name, since not every architecture has every one. */
static const char calls[] =
    /* Sockets */
    "accept accept4 bind connect getpeername getsockname getsockopt listen recv recvfrom recvmsg "
    "send sendmmsg sendmsg sendto setsockopt shutdown "
    /* Other descriptors, and waiting for them */
    "close pipe2 read readv splice write writev "
    "epoll_create1 epoll_ctl epoll_pwait epoll_wait poll ppoll "
    /* The files that the C library's resolver reads */
    "access faccessat fstat fstat64 fstatat64 _llseek lseek newfstatat pread64 stat stat64 statx "
    /* Memory, threads and signals */
    "brk madvise mmap mmap2 mprotect mremap munmap "
    "exit exit_group futex futex_time64 rseq sched_getaffinity set_robust_list "
    "restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn "
    /* Facts about the process and the machine */
    "clock_gettime clock_gettime64 getegid geteuid getgid getpid getrandom gettid gettimeofday "
    "getuid uname";

static const struct {
    const char *name;
    struct scmp_arg_cmp test;
} calls_with_limits[] = {
#define ONLY(argument, mask, value)                                                                \
    {                                                                                              \
        argument, SCMP_CMP_MASKED_EQ, mask, value                                                  \
    }
    {"open", ONLY(1, OPENS_FOR_WRITING, 0)},
    {"openat", ONLY(2, OPENS_FOR_WRITING, 0)},
    {"clone", ONLY(0, CLONE_THREAD, CLONE_THREAD)},
    /* AF_UNIX is left out, because the session bus would start programs for the gate. */
    {"socket", ONLY(0, LOW_HALF, AF_INET)},
    {"socket", ONLY(0, LOW_HALF, AF_INET6)},
    {"socket", ONLY(0, LOW_HALF, AF_NETLINK)},
    {"socketpair", ONLY(1, LOW_HALF, SOCK_STREAM)},
    {"ioctl", ONLY(1, LOW_HALF, FIONREAD)},
    {"ioctl", ONLY(1, LOW_HALF, SIOCSIFADDR)},
    {"ioctl", ONLY(1, LOW_HALF, SIOCSIFNETMASK)},
    /* The commands up to F_SETFL are harmless. F_SETOWN would let the gate send signals. */
    {"fcntl", {1, SCMP_CMP_LE, F_SETFL, 0}},
    {"fcntl64", {1, SCMP_CMP_LE, F_SETFL, 0}},
    {"fcntl", ONLY(1, LOW_HALF, F_SETPIPE_SZ)},
    {"fcntl64", ONLY(1, LOW_HALF, F_SETPIPE_SZ)},
};

/* The files and modules of the C library's resolver, and where /etc/resolv.conf may lead. */
static const char *const readable[] = {"/etc",
                                       "/usr",
                                       "/lib",
                                       "/lib64",
                                       "/nix/store",
                                       "/run/systemd/resolve",
                                       "/run/NetworkManager",
                                       "/run/resolvconf",
                                       "/run/netconfig",
                                       "/run/connman",
                                       "/mnt/wsl/resolv.conf",
                                       "/etc/resolv.conf",
                                       "/etc/hosts",
                                       NULL};

static int allow(scmp_filter_ctx filter, const char *name, const struct scmp_arg_cmp *test)
{
    const int number = seccomp_syscall_resolve_name(name);
    return number == __NR_SCMP_ERROR
               ? 0
               : seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, number, test != NULL, test);
}

/* ENOSYS makes the C library fall back, as from clone3 to clone. */
static bool limit_calls(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int result = filter ? 0 : -ENOMEM;
    autolist names = list_split(calls, " ");
    for (size_t i = 0; i < names.count && result == 0; i++)
        result = allow(filter, names.items[i], NULL);
    for (size_t i = 0; i < COUNT(calls_with_limits) && result == 0; i++)
        result = allow(filter, calls_with_limits[i].name, &calls_with_limits[i].test);
    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}

bool confine_gate(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0}};
    return syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && landlock_read_only(readable) &&
           limit_calls();
}

void confine_add_address(const Address *address)
{
    static unsigned aliases;
    const uint8_t *ipv4 = address_ipv4(address);
    const SocketAddress own = socket_address(address, 0);
    autoclose int fd = netns_socket(own.storage.ss_family, SOCK_DGRAM);
    if (ipv4 == NULL) {
        const struct {
            Address address;
            uint32_t prefix_length;
            int device;
        } request = {*address, 128, LOOPBACK_INDEX};
        /* A new IPv6 address is tentative for a moment, and cannot be bound until that ends. */
        for (int tries = ioctl(fd, SIOCSIFADDR, &request) == 0 ? TENTATIVE_MILLISECONDS : 0;
             tries > 0 && bind(fd, (const struct sockaddr *)&own.storage, own.length) != 0; tries--)
            poll(NULL, 0, 1);
    } else if (ipv4[0] != IN_LOOPBACKNET) {
        struct ifreq request = {0};
        snprintf(request.ifr_name, sizeof request.ifr_name, "lo:%u", ++aliases);
        memcpy(&request.ifr_addr, &own.storage, own.length);
        ioctl(fd, SIOCSIFADDR, &request);
        memset((char *)&request.ifr_addr + offsetof(struct sockaddr_in, sin_addr), 0xff, 4);
        ioctl(fd, SIOCSIFNETMASK, &request);
    }
}
