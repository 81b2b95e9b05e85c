#include "wrapper/mounts/linux_guard.h"

#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/process.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/mounts/linux_guard_loop.h"

enum {
    CHANNEL = 3
};

/* A pipe of the caller's that stayed open here would never show its end. */
static bool keep_only(int channel)
{
    const int copy = fcntl(channel, F_DUPFD, CHANNEL + 1);
    const int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= CHANNEL; fd++)
        if (dup2(fd < CHANNEL ? null : copy, fd) < 0)
            return false;
    closefrom(CHANNEL + 1);
    return true;
}

static _Noreturn void become_guard(const Scope *scope, const Plan *plan, const char *changed,
                                   int channel)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGPIPE ? SIG_IGN : SIG_DFL);
    prctl(PR_SET_NAME, "scopeshelf-guard");
    Message mounts;
    if (setsid() < 0 || !keep_only(channel) || !message_receive(CHANNEL, &mounts))
        _exit(STATUS_FAILURE);

    Namespaces namespaces;
    const bool entered = namespaces_open(&namespaces, mounts.fd);
    MountResult outcome = {plan->count, errno};
    if (entered)
        outcome =
            changed ? mounts_graft(plan, changed, &namespaces) : mounts_attach(plan, &namespaces);
    if (outcome.error == 0 &&
        (namespaces.mountinfo = openat(namespaces.process, "mountinfo", O_RDONLY)) < 0)
        outcome = (MountResult){plan->count, errno};
    if (outcome.error == 0)
        mounts_seal_new(scope, &namespaces);
    if (file_write_all(CHANNEL, &outcome, sizeof outcome) && outcome.error == 0)
        guard_loop_run(scope, plan, &namespaces, CHANNEL);
    _exit(0);
}

bool guard_open(Guard *guard, const Scope *scope, const Plan *plan, const char *changed,
                Error *error)
{
    int ends[2] = {-1, -1};
    const pid_t child = socket_pair_open(ends) ? fork() : -1;
    if (child == 0)
        become_guard(scope, plan, changed, ends[1]);
    *guard = (Guard){child, ends[0]};
    close_descriptor(&ends[1]);
    if (child < 0)
        close_descriptor(&guard->channel);
    return child > 0 || mounts_explain(plan, (MountResult){plan->count, errno}, error);
}

bool guard_start(Guard *guard, const Plan *plan, int mount_namespace, Error *error)
{
    MountResult outcome = {plan->count, EIO};
    if (message_send_descriptor(guard->channel, TO_GUARD_NAMESPACE, 0, mount_namespace) &&
        recv(guard->channel, &outcome, sizeof outcome, MSG_WAITALL) == sizeof outcome &&
        outcome.error == 0)
        return true;
    guard_wait(guard);
    return mounts_explain(plan, outcome, error);
}

void guard_dismiss(const Guard *guard)
{
    shutdown(guard->channel, SHUT_WR);
}

void guard_wait(Guard *guard)
{
    close_descriptor(&guard->channel);
    if (guard->pid > 0)
        process_wait(guard->pid);
    guard->pid = -1;
}
