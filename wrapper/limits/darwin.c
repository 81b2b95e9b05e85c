#include "wrapper/limits/darwin.h"

#include "base/darwin_sandbox.h"

#include <libproc.h>

enum {
    MAX_PROCESSES = 100000
};

struct Meter {
    pid_t init;
    char *temp;
    char *session;
};

typedef struct {
    pid_t *items;
    size_t count;
} Pids;

static Pids list_users_processes(void)
{
    pid_t *pids = xmalloc(MAX_PROCESSES * sizeof *pids);
    const int bytes = proc_listpids(PROC_UID_ONLY, geteuid(), pids, MAX_PROCESSES * sizeof *pids);
    return (Pids){pids, bytes > 0 ? (size_t)bytes / sizeof *pids : 0};
}

bool meter_can_use_cgroup(void)
{
    return false;
}

uint64_t meter_processes_outside(void)
{
    const Pids pids = list_users_processes();
    free(pids.items);
    return pids.count;
}

Meter *meter_open_session(pid_t init, const char *temp, const char *session)
{
    return NEW(Meter, init, xstrdup(temp), xstrdup(session));
}

static int check_writing(pid_t pid, const char *path)
{
    return sandbox_check(pid, "file-write-data", SANDBOX_FILTER_PATH | SANDBOX_CHECK_NO_REPORT,
                         path);
}

/*
 * A process can leave init's session, but not its profile. The two folders lie side by side under a
 * random name, so no other profile tells them apart.
 */
static bool is_member(const Meter *meter, pid_t pid)
{
    return pid > 1 && pid != meter->init &&
           (getsid(pid) == meter->init ||
            (sandbox_check(pid, NULL, SANDBOX_FILTER_NONE) == 1 &&
             check_writing(pid, meter->temp) == 0 && check_writing(pid, meter->session) == 1));
}

static bool read_member(pid_t pid, Member *member)
{
    struct proc_taskallinfo info;
    struct rusage_info_v1 usage;
    if (proc_pidinfo(pid, PROC_PIDTASKALLINFO, 0, &info, sizeof info) != sizeof info ||
        proc_pid_rusage(pid, RUSAGE_INFO_V1, (rusage_info_t *)&usage) != 0)
        return false;
    *member = (Member){.pid = pid,
                       .parent = (pid_t)info.pbsd.pbi_ppid,
                       .group = (pid_t)info.pbsd.pbi_pgid,
                       .use = {[RESOURCE_MEMORY] = usage.ri_phys_footprint,
                               [RESOURCE_PROCESSES] = (uint64_t)info.ptinfo.pti_threadnum},
                       .started = info.pbsd.pbi_start_tvsec * 1000000 + info.pbsd.pbi_start_tvusec,
                       .reaped = usage.ri_child_elapsed_abstime,
                       .is_fork = (info.pbsd.pbi_flags & PROC_FLAG_EXEC) == 0};
    snprintf(member->name, sizeof member->name, "%.*s", (int)sizeof info.pbsd.pbi_comm,
             info.pbsd.pbi_comm);
    return true;
}

Members meter_list(const Meter *meter)
{
    const Pids pids = list_users_processes();
    Members members = {0};
    Member member;
    EACH(pid, &pids)
        if (is_member(meter, *pid) && read_member(*pid, &member))
            PUSH(&members, member);
    free(pids.items);
    members_sort(&members);
    return members;
}

/* A footprint, which Activity Monitor shows as Memory, has each page in only one process. */
bool meter_exceeds_memory(const Meter *meter, Members *members, uint64_t cap)
{
    (void)meter;
    return members_total(members, RESOURCE_MEMORY) > cap;
}

void meter_signal(const Meter *meter, const Member *member, int signal_number)
{
    (void)meter;
    Member now;
    if (read_member(member->pid, &now) && now.started == member->started)
        kill(member->pid, signal_number);
}

/* The temp folder is on the disk. */
List meter_full_folders(const Meter *meter)
{
    (void)meter;
    return (List){0};
}

/* Only root can tell macOS what to end first. */
void meter_set_expendable(const Meter *meter, bool expendable)
{
    (void)meter, (void)expendable;
}

int meter_cgroup_entry(const Meter *meter)
{
    (void)meter;
    return -1;
}

int meter_notifications(const Meter *meter)
{
    (void)meter;
    return -1;
}

KernelActions meter_kernel_actions(const Meter *meter)
{
    (void)meter;
    return (KernelActions){0};
}

void meter_free(Meter *meter)
{
    if (meter == NULL)
        return;
    free(meter->temp);
    free(meter->session);
    free(meter);
}
