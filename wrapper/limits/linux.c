#include "wrapper/limits/linux.h"

#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/vfs.h>

#include "wrapper/limits/linux_cgroup.h"
#include "wrapper/limits/linux_fields.h"
#include "wrapper/limits/linux_memory.h"
#include "wrapper/limits/linux_procfs.h"

#define HIGHEST_OOM_SCORE "1000"

enum {
    FULL_SHARE = 100,  /* a folder with less than this part free counts as full */
    INODE_BYTES = 1024 /* about what the kernel needs for a file in a tmpfs */
};

typedef struct {
    char *path;
    int fd;
} Folder;

struct Meter {
    InsideFiles files;
    int proc;
    char *usual_oom_score;
    Cgroup *cgroup; /* may be NULL */
    struct {
        Folder *items;
        size_t count;
    } folders;
};

bool meter_can_use_cgroup(void)
{
    autofree char *parent = cgroup_find_parent();
    return parent != NULL;
}

/* From Linux 5.14, each user namespace has its own count. Before, this is an upper bound. */
uint64_t meter_processes_outside(void)
{
    struct utsname kernel;
    struct sysinfo machine;
    return uname(&kernel) == 0 && strverscmp(kernel.release, "5.14") < 0 && sysinfo(&machine) == 0
               ? machine.procs
               : 0;
}

static int open_inside(const Meter *meter, const char *path)
{
    return openat(meter->files.root, path + 1, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

Meter *meter_open(InsideFiles files, const List *folders, const uint64_t caps[RESOURCE_COUNT])
{
    Meter *meter = NEW(Meter, files, -1, .usual_oom_score = fields_read_again(files.oom_score));
    EACH(path, folders)
        PUSH(&meter->folders, (Folder){xstrdup(*path), open_inside(meter, *path)});
    if (caps[RESOURCE_MEMORY] == 0 && caps[RESOURCE_PROCESSES] == 0)
        return meter;
    meter->proc = open_inside(meter, "/proc");
    if (faccessat(meter->proc, "1/stat", R_OK, 0) != 0) {
        meter_free(meter);
        return NULL;
    }
    meter->cgroup = cgroup_create(caps);
    return meter;
}

Members meter_list(const Meter *meter)
{
    return procfs_list(meter->proc);
}

static uint64_t count_files(const Meter *meter)
{
    uint64_t total = 0;
    struct statfs space;
    EACH(folder, &meter->folders)
        if (fstatfs(folder->fd, &space) == 0)
            total += (space.f_blocks - space.f_bfree) * (uint64_t)space.f_bsize +
                     (space.f_files - space.f_ffree) * INODE_BYTES;
    return total;
}

bool meter_exceeds_memory(const Meter *meter, Members *members, uint64_t cap)
{
    if (meter->cgroup ? !cgroup_is_out_of_memory(meter->cgroup)
                      : memory_estimate(meter->proc, members) + count_files(meter) <= cap)
        return false;
    const uint64_t measured = memory_measure(meter->proc, meter->files.segments, members);
    /* If a hog has ended during the measurement, no other process is to be blamed for it. */
    return meter->cgroup ? cgroup_is_out_of_memory(meter->cgroup)
                         : measured + count_files(meter) > cap;
}

void meter_signal(const Meter *meter, const Member *member, int signal_number)
{
    autoclose int process = procfs_open(meter->proc, member);
    syscall(SYS_pidfd_send_signal, process, signal_number, NULL, 0);
}

List meter_full_folders(const Meter *meter)
{
    List full = {0};
    struct statfs space;
    EACH(folder, &meter->folders)
        if (fstatfs(folder->fd, &space) == 0 && (space.f_bfree < space.f_blocks / FULL_SHARE ||
                                                 space.f_ffree < space.f_files / FULL_SHARE))
            list_add(&full, folder->path);
    return full;
}

/* If we have CAP_SYS_RESOURCE, what we write also becomes the lowest score that others can set. */
void meter_set_expendable(const Meter *meter, bool expendable)
{
    const char *score = expendable ? HIGHEST_OOM_SCORE : meter->usual_oom_score;
    if (score == NULL || pwrite(meter->files.oom_score, score, strlen(score), 0) < 0)
        return;
}

int meter_cgroup_entry(const Meter *meter)
{
    return meter->cgroup ? meter->cgroup->entry : -1;
}

int meter_notifications(const Meter *meter)
{
    return meter->cgroup ? meter->cgroup->notifications : -1;
}

KernelActions meter_kernel_actions(const Meter *meter)
{
    return meter->cgroup ? cgroup_actions(meter->cgroup) : (KernelActions){0};
}

void meter_free(Meter *meter)
{
    if (meter == NULL)
        return;
    EACH(folder, &meter->folders) {
        free(folder->path);
        close_descriptor(&folder->fd);
    }
    cgroup_remove(meter->cgroup);
    close_descriptor(&meter->files.root);
    close_descriptor(&meter->files.oom_score);
    close_descriptor(&meter->files.segments);
    close_descriptor(&meter->proc);
    free(meter->folders.items);
    free(meter->usual_oom_score);
    free(meter);
}
