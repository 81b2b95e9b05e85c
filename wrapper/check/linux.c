#include "wrapper/check/probe.h"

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

/* It lets anyone trace it, as every process does where Yama is off. */
static bool stay_idle(const char *first, const char *second)
{
    (void)first, (void)second;
    int ready[2];
    const pid_t child = pipe_open(ready) ? fork() : -1;
    if (child != 0)
        return child > 0 && close(ready[1]) == 0 && read(ready[0], &(char){0}, 1) == 0 &&
               printf("%d\n", child) > 0;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    close(ready[1]);
    alarm(PROBE_LIFETIME_SECONDS);
    return pause() == 0;
}

static bool can_trace(const char *pid, const char *unused)
{
    (void)unused;
    return ptrace(PTRACE_SEIZE, number_of(pid), NULL, NULL) == 0;
}

static bool print_environment(const char *pid, const char *unused)
{
    (void)unused;
    autofree char *path = xasprintf("/proc/%s/environ", pid);
    size_t length;
    autofree char *text = file_read(path, MAX_BYTES, &length);
    return text != NULL && file_write_all(STDOUT_FILENO, text, length);
}

/* It is marked for removal at once, and lasts as long as the child that has it attached. */
static bool make_segment(const char *first, const char *second)
{
    (void)first, (void)second;
    const int segment = shmget(IPC_PRIVATE, 1, 0600);
    const bool attached = segment >= 0 && (intptr_t)shmat(segment, NULL, 0) != -1;
    return shmctl(segment, IPC_RMID, NULL) == 0 && attached && printf("%d\n", segment) > 0 &&
           probe_leave_child();
}

static bool can_attach(const char *segment, const char *unused)
{
    (void)unused;
    return (intptr_t)shmat(number_of(segment), NULL, 0) != -1;
}

/* The program only prints its help. Until it is reaped, /proc shows whose rights it had. */
static bool gains_rights(const char *first, const char *second)
{
    (void)first, (void)second;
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

static bool can_nest(const char *first, const char *second)
{
    (void)first, (void)second;
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0;
}

static bool has_keyring(const char *first, const char *second)
{
    (void)first, (void)second;
    return syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_PROCESS_KEYRING, 1) >= 0;
}

static bool has_uring(const char *first, const char *second)
{
    (void)first, (void)second;
    return syscall(SYS_io_uring_setup, 1, (char[URING_PARAMETER_BYTES]){0}) >= 0;
}

const Probe system_probes[] = {
    {"idle", stay_idle},
    {"trace", can_trace},
    {"environment", print_environment},
    {"segment", make_segment},
    {"attach", can_attach},
    {"setuid", gains_rights},
    {"nest", can_nest},
    {"keyring", has_keyring},
    {"uring", has_uring},
    {0},
};
