#include "wrapper/init/linux_seccomp.h"

#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base/alloc.h"

#if defined(__s390__)
enum {
    CLONE_FLAGS = 1
};
#else
enum {
    CLONE_FLAGS = 0
};
#endif

/* The kernel ignores the upper half of these arguments, so the filter must too. */
#define LOW_HALF 0xffffffffU

typedef struct {
    int call;
    unsigned error;
    unsigned argument; /* refused only if (argument & mask) == value; always if mask is 0 */
    uint64_t mask;
    uint64_t value;
} Refusal;

static const Refusal nesting_refusals[] = {
    /* From a nested user namespace, a rename replaces a file that is mounted read-only here. */
    {SCMP_SYS(unshare), EPERM, 0, CLONE_NEWUSER, CLONE_NEWUSER},
    {SCMP_SYS(clone), EPERM, CLONE_FLAGS, CLONE_NEWUSER, CLONE_NEWUSER},
    {SCMP_SYS(setns), EPERM, 0, 0, 0},
};

static const Refusal refusals[] = {
    /*
     * No filter can read the flags of clone3, which can make a namespace, or start a child in
     * another of the user's cgroups. On ENOSYS, callers fall back to clone.
     */
    {SCMP_SYS(clone3), ENOSYS, 0, 0, 0},

    /* These would type into a terminal. */
    {SCMP_SYS(ioctl), EPERM, 1, LOW_HALF, TIOCSTI},
    {SCMP_SYS(ioctl), EPERM, 1, LOW_HALF, TIOCLINUX},

    /* The session keyring is inherited, with the user's Kerberos tickets and disk keys. */
    {SCMP_SYS(add_key), ENOSYS, 0, 0, 0},
    {SCMP_SYS(keyctl), ENOSYS, 0, 0, 0},
    {SCMP_SYS(request_key), ENOSYS, 0, 0, 0},

    /* vsock reaches the hypervisor from any network namespace. */
    {SCMP_SYS(socket), EAFNOSUPPORT, 0, LOW_HALF, AF_VSOCK},

    /* The operations of io_uring bypass seccomp. */
    {SCMP_SYS(io_uring_setup), ENOSYS, 0, 0, 0},
    {SCMP_SYS(io_uring_enter), ENOSYS, 0, 0, 0},
    {SCMP_SYS(io_uring_register), ENOSYS, 0, 0, 0},
};

/* 32-bit programs get the same filter. A call through any other entry point kills the caller. */
static int add_compatible_architecture(scmp_filter_ctx filter)
{
    const uint32_t native = seccomp_arch_native();
    if (native == SCMP_ARCH_X86_64)
        return seccomp_arch_add(filter, SCMP_ARCH_X86);
    return native == SCMP_ARCH_AARCH64 ? seccomp_arch_add(filter, SCMP_ARCH_ARM) : 0;
}

static int add_refusal(scmp_filter_ctx filter, const Refusal *refusal)
{
    const struct scmp_arg_cmp test = {refusal->argument, SCMP_CMP_MASKED_EQ, refusal->mask,
                                      refusal->value};
    return seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(refusal->error), refusal->call,
                                  refusal->mask != 0, &test);
}

static const FileCall file_calls[] = {
    {SCMP_SYS(openat), 1, USE_BY_FLAGS, 0}, {SCMP_SYS(open), 0, USE_BY_FLAGS, 0},
    {SCMP_SYS(creat), 0, USE_WRITE, 0},     {SCMP_SYS(truncate), 0, USE_WRITE, 0},
    {SCMP_SYS(unlink), 0, USE_WRITE, 0},    {SCMP_SYS(unlinkat), 1, USE_WRITE, 0},
    {SCMP_SYS(rmdir), 0, USE_WRITE, 0},     {SCMP_SYS(mkdir), 0, USE_WRITE, 0},
    {SCMP_SYS(mkdirat), 1, USE_WRITE, 0},   {SCMP_SYS(renameat), 3, USE_WRITE, 0},
    {SCMP_SYS(renameat2), 3, USE_WRITE, 0}, {SCMP_SYS(symlinkat), 2, USE_WRITE, 0},
    {SCMP_SYS(execve), 0, USE_READ, 0},     {SCMP_SYS(chdir), 0, USE_STAT, 0},
    {SCMP_SYS(stat), 0, USE_STAT, 0},       {SCMP_SYS(lstat), 0, USE_STAT, 0},
    {SCMP_SYS(newfstatat), 1, USE_STAT, 3}, {SCMP_SYS(statx), 1, USE_STAT, 2},
};

int seccomp_report_file_calls(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result =
        filter ? seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW) : -ENOMEM;
    for (size_t i = 0; i < COUNT(file_calls) && result == 0; i++) {
        const FileCall *call = &file_calls[i];
        result = seccomp_rule_add(filter, SCMP_ACT_NOTIFY, call->call, call->at_flags != 0,
                                  SCMP_CMP(call->at_flags, SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0));
    }
    if (result == 0 && (result = seccomp_load(filter)) == 0)
        result = seccomp_notify_fd(filter);
    /* That is all that libseccomp says of the kernel's refusal. */
    if (result == -ECANCELED)
        result = -errno;
    seccomp_release(filter);
    errno = -result;
    return result < 0 ? -1 : result;
}

const FileCall *seccomp_file_call(uint32_t architecture, int number)
{
    for (size_t i = 0; i < COUNT(file_calls); i++)
        if (file_calls[i].call == number && architecture == seccomp_arch_native())
            return &file_calls[i];
    return NULL;
}

bool seccomp_refuse_calls(bool nesting)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result = filter ? add_compatible_architecture(filter) : -ENOMEM;
    for (size_t i = 0; i < COUNT(refusals) && result == 0; i++)
        result = add_refusal(filter, &refusals[i]);
    for (size_t i = 0; i < COUNT(nesting_refusals) && result == 0 && !nesting; i++)
        result = add_refusal(filter, &nesting_refusals[i]);
    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}
