#include "wrapper/check/system_probes.h"

#include <linux/keyctl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/process.h"

enum {
    MAX_BYTES = 1 << 20,
    URING_PARAMETER_BYTES = 120
};

static int number_of(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Leaves an idle child and prints its PID. Anyone may trace it, as if Yama were off. */
static bool stay_idle(void)
{
    int ready[2];
    const pid_t child = pipe_open(ready) ? probe_fork() : -1;
    if (child != 0)
        return child > 0 && close(ready[1]) == 0 && read(ready[0], &(char){0}, 1) == 0 &&
               printf("%d\n", child) > 0;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    close(ready[1]);
    return pause() == 0;
}

static bool can_trace(const char *pid)
{
    return ptrace(PTRACE_SEIZE, number_of(pid), NULL, NULL) == 0;
}

static bool print_environment(const char *pid)
{
    autofree char *path = xasprintf("/proc/%s/environ", pid);
    size_t length;
    autofree char *text = file_read(path, MAX_BYTES, &length);
    return text != NULL && file_write_all(STDOUT_FILENO, text, length);
}

/* The segment is marked for removal at once, so it lasts only while the child has it attached. */
static bool make_segment(void)
{
    const int segment = shmget(IPC_PRIVATE, 1, 0600);
    const bool attached = segment >= 0 && (intptr_t)shmat(segment, NULL, 0) != -1;
    return shmctl(segment, IPC_RMID, NULL) == 0 && attached && printf("%d\n", segment) > 0 &&
           (probe_fork() != 0 || pause() == 0);
}

static bool can_attach(const char *segment)
{
    return (intptr_t)shmat(number_of(segment), NULL, 0) != -1;
}

/* Runs a setuid program with --help. Until it is reaped, /proc shows which user it ran as. */
static bool gains_rights(void)
{
    static const char *const programs[] = {"/usr/bin/su", "/bin/su", "/usr/bin/passwd"};
    bool gained = false;
    for (size_t i = 0; i < COUNT(programs) && !gained && getuid() != 0; i++) {
        autolist command = {0};
        LIST_ADD(&command, programs[i], "--help");
        const pid_t child = process_start(&(Process){.arguments = &command});
        if (child < 0)
            continue;
        siginfo_t end;
        autofree char *path = xasprintf("/proc/%d/status", child);
        autofree char *status = waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT) == 0
                                    ? file_read(path, MAX_BYTES, NULL)
                                    : NULL;
        autofree char *raised = xasprintf("\nUid:\t%u\t0\t", getuid());
        gained = status != NULL && strstr(status, raised) != NULL;
        process_wait(child);
    }
    return gained;
}

static bool can_nest(void)
{
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0;
}

static bool has_keyring(void)
{
    return syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_PROCESS_KEYRING, 1) >= 0;
}

static bool has_uring(void)
{
    return syscall(SYS_io_uring_setup, 1, (char[URING_PARAMETER_BYTES]){0}) >= 0;
}

const Probe system_probes[] = {
    {"idle", .run0 = stay_idle},
    {"trace", .run1 = can_trace},
    {"environment", .run1 = print_environment},
    {"segment", .run0 = make_segment},
    {"attach", .run1 = can_attach},
    {"setuid", .run0 = gains_rights},
    {"nest", .run0 = can_nest},
    {"keyring", .run0 = has_keyring},
    {"uring", .run0 = has_uring},
    {0},
};
