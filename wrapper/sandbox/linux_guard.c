#include "wrapper/sandbox/linux_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "wrapper/sandbox/linux_patrol.h"

enum {
    CHANNEL = 3,
    NAMESPACE = 4
};

/* A pipe of the caller's that stayed open here would never show its end. */
static bool keep_only(int channel, int mount_namespace)
{
    const int copies[] = {fcntl(channel, F_DUPFD, NAMESPACE + 1),
                          fcntl(mount_namespace, F_DUPFD, NAMESPACE + 1)};
    const int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= NAMESPACE; fd++)
        if (dup2(fd < CHANNEL ? null : copies[fd - CHANNEL], fd) < 0)
            return false;
    closefrom(NAMESPACE + 1);
    return true;
}

static _Noreturn void become_guard(const Scope *scope, const Plan *plan, const char *changed,
                                   int channel, int mount_namespace)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGPIPE ? SIG_IGN : SIG_DFL);
    if (setsid() < 0 || !keep_only(channel, mount_namespace))
        _exit(STATUS_FAILURE);
    prctl(PR_SET_NAME, "scopeshelf-guard");
    Views views;
    const bool entered = views_open(&views, NAMESPACE);
    Outcome outcome = {plan->count, errno};
    if (entered)
        outcome = changed ? mounts_graft(plan, changed, &views) : mounts_attach(plan, &views);
    if (file_write_all(CHANNEL, &outcome, sizeof outcome) && outcome.error == 0)
        patrol_run(scope, plan, &views, CHANNEL);
    _exit(0);
}

bool guard_start(Guard *guard, const Scope *scope, const Plan *plan, const char *changed,
                 int mount_namespace, Error *error)
{
    int ends[2] = {-1, -1};
    *guard = (Guard){socket_pair_open(ends) ? fork() : -1, -1};
    if (guard->pid == 0)
        become_guard(scope, plan, changed, ends[1], mount_namespace);
    Outcome outcome = {plan->count, guard->pid < 0 ? errno : EIO};
    guard->channel = ends[0];
    close_descriptor(&ends[1]);
    if (recv(guard->channel, &outcome, sizeof outcome, MSG_WAITALL) == sizeof outcome &&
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
