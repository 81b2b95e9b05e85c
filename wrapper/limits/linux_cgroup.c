#include "wrapper/limits/linux_cgroup.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/sysinfo.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/limits/linux_fields.h"

#define HIERARCHY "/sys/fs/cgroup"
#define PREFIX "scopeshelf-"
/* A nested namespace can mount the cgroup that it is in, so the caps are one level above that. */
#define LEAF "inside"

enum {
    /*
     * At memory.max the kernel chooses a victim, which may be the shell. This part below it lies
     * memory.high, where the kernel only slows the hog down and tells us.
     */
    HIGH_MARGIN_SHARE = 16
};

static const struct {
    const char *controller;
    const char *cap;
    const char *events;
} files[RESOURCE_COUNT] = {
    [RESOURCE_MEMORY] = {"memory", "memory.max", "memory.events"},
    [RESOURCE_PROCESSES] = {"pids", "pids.max", "pids.events"},
};

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool put(int folder, const char *name, const char *text)
{
    autoclose int fd = openat(folder, name, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && file_write_all(fd, text, strlen(text));
}

static bool set_and_verify(int folder, const char *name, uint64_t value)
{
    autofree char *wanted = xasprintf("%" PRIu64 "\n", value);
    autofree char *found = put(folder, name, wanted) ? fields_read(folder, name) : NULL;
    return text_equal(found, wanted);
}

static char *own_cgroup(void)
{
    autofree char *text = fields_read(AT_FDCWD, "/proc/self/cgroup");
    autolist lines = list_split(text ? text : "", "\n");
    EACH(line, &lines) {
        autofree char *path =
            text_starts(*line, "0::/") ? xasprintf(HIERARCHY "%s", *line + 3) : NULL;
        if (path != NULL && strstr(path, "/..") == NULL)
            return path_clean(path);
    }
    return NULL;
}

static bool lists_controllers(int folder, const char *name)
{
    autofree char *text = fields_read(folder, name);
    autolist names = list_split(text ? text : "", " \n");
    return list_has(&names, files[RESOURCE_MEMORY].controller) &&
           list_has(&names, files[RESOURCE_PROCESSES].controller);
}

static bool may_write(int folder, const char *name)
{
    return faccessat(folder, name, W_OK, AT_EACCESS) == 0;
}

/* Only the machine's top cgroup, which has no type, can have both processes and controllers. */
static bool can_enable_controllers(int folder)
{
    autofree char *processes = fields_read(folder, "cgroup.procs");
    return lists_controllers(folder, "cgroup.controllers") &&
           may_write(folder, "cgroup.subtree_control") &&
           (text_equal(processes, "") || faccessat(folder, "cgroup.type", F_OK, 0) != 0);
}

char *cgroup_find_parent(void)
{
    autofree char *path = own_cgroup();
    for (; path != NULL && path_within(path, HIERARCHY); path_ascend(path)) {
        autoclose int folder = open_folder(path);
        if (may_write(folder, ".") && may_write(folder, "cgroup.procs") &&
            (lists_controllers(folder, "cgroup.subtree_control") || can_enable_controllers(folder)))
            return steal(&path);
    }
    return NULL;
}

/* The sandbox leaves our own cgroup for one in `parent`, and must not lose a cap by that. */
static uint64_t tighten(uint64_t cap, const char *parent, Resource resource)
{
    autofree char *path = own_cgroup();
    for (; path != NULL && path_below(path, parent); path_ascend(path)) {
        autoclose int folder = open_folder(path);
        autofree char *text = fields_read(folder, files[resource].cap);
        const uint64_t own = fields_number(text, ""); /* "max" gives 0 */
        if (own > 0 && (cap == 0 || own < cap))
            cap = own;
    }
    return cap;
}

/* The kernel refuses while a process is in it. */
static void remove_folders(const char *path)
{
    autofree char *leaf = path_join(path, LEAF);
    rmdir(leaf);
    rmdir(path);
}

/* A supervisor that was killed has left its cgroup behind, and no longer locks it. */
static void remove_stale(const char *parent)
{
    autolist names = folder_list(parent, DT_DIR);
    EACH(name, &names) {
        autofree char *path = path_join(parent, *name);
        autoclose int folder = text_starts(*name, PREFIX) ? open_folder(path) : -1;
        /* The leaf is made after the lock is taken, so without it the cgroup may be brand new. */
        if (faccessat(folder, LEAF, F_OK, 0) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
            remove_folders(path);
    }
}

static bool has_swap(void)
{
    struct sysinfo machine;
    return sysinfo(&machine) != 0 || machine.totalswap > 0;
}

static bool set_memory(Cgroup *cgroup, uint64_t cap)
{
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    cgroup->memory_high = (cap - cap / HIGH_MARGIN_SHARE) / page * page;
    return set_and_verify(cgroup->folder, files[RESOURCE_MEMORY].cap, cap / page * page) &&
           set_and_verify(cgroup->folder, "memory.high", cgroup->memory_high) &&
           (set_and_verify(cgroup->folder, "memory.swap.max", 0) || !has_swap());
}

static bool set_cap(Cgroup *cgroup, const char *parent, Resource resource, uint64_t wanted)
{
    const uint64_t cap = tighten(wanted, parent, resource);
    if (wanted > 0 && resource == RESOURCE_MEMORY)
        return set_memory(cgroup, cap);
    return cap == 0 || set_and_verify(cgroup->folder, files[resource].cap, cap);
}

static bool subscribe(Cgroup *cgroup, Resource resource)
{
    const int fd = openat(cgroup->folder, files[resource].events, O_RDONLY | O_CLOEXEC);
    cgroup->events[resource] = fd;
    return epoll_ctl(cgroup->notifications, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLPRI}) == 0;
}

static bool furnish(Cgroup *cgroup, const char *parent, const uint64_t caps[RESOURCE_COUNT])
{
    cgroup->folder = open_folder(cgroup->path);
    cgroup->notifications = epoll_create1(EPOLL_CLOEXEC);
    if (flock(cgroup->folder, LOCK_EX | LOCK_NB) != 0 || mkdirat(cgroup->folder, LEAF, 0755) != 0 ||
        !set_and_verify(cgroup->folder, "cgroup.max.descendants", 1))
        return false;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (!set_cap(cgroup, parent, resource, caps[resource]) ||
            (caps[resource] > 0 && !subscribe(cgroup, resource)))
            return false;
    cgroup->entry = openat(cgroup->folder, LEAF "/cgroup.procs", O_WRONLY | O_CLOEXEC);
    return cgroup->entry >= 0;
}

Cgroup *cgroup_create(const uint64_t caps[RESOURCE_COUNT])
{
    autofree char *parent = cgroup_find_parent();
    if (parent == NULL)
        return NULL;
    remove_stale(parent);
    autoclose int folder = open_folder(parent);
    autofree char *path = path_join(parent, PREFIX "XXXXXX");
    if (!(lists_controllers(folder, "cgroup.subtree_control") ||
          put(folder, "cgroup.subtree_control", "+memory +pids")) ||
        mkdtemp(path) == NULL)
        return NULL;
    Cgroup *cgroup = NEW(Cgroup, steal(&path), -1, -1, {-1, -1}, .notifications = -1);
    if (furnish(cgroup, parent, caps))
        return cgroup;
    cgroup_remove(cgroup);
    return NULL;
}

bool cgroup_is_out_of_memory(const Cgroup *cgroup)
{
    autofree char *kinds = fields_read(cgroup->folder, "memory.stat");
    autofree char *current = fields_read(cgroup->folder, "memory.current");
    const uint64_t caches = fields_number(kinds, "active_file ") +
                            fields_number(kinds, "inactive_file ") +
                            fields_number(kinds, "slab_reclaimable ");
    return fields_number(current, "") > cgroup->memory_high + caches;
}

KernelActions cgroup_actions(const Cgroup *cgroup)
{
    autofree char *memory = fields_read_again(cgroup->events[RESOURCE_MEMORY]);
    autofree char *processes = fields_read_again(cgroup->events[RESOURCE_PROCESSES]);
    /* oom_kill also counts kills for the machine's lack of memory, and oom counts only ours. */
    return (KernelActions){
        {[RESOURCE_MEMORY] = MIN(fields_number(memory, "oom_kill "), fields_number(memory, "oom ")),
         [RESOURCE_PROCESSES] = fields_number(processes, "max ")}};
}

void cgroup_remove(Cgroup *cgroup)
{
    if (cgroup == NULL)
        return;
    remove_folders(cgroup->path);
    close_descriptor(&cgroup->folder);
    close_descriptor(&cgroup->entry);
    close_descriptor(&cgroup->notifications);
    for (size_t i = 0; i < COUNT(cgroup->events); i++)
        close_descriptor(&cgroup->events[i]);
    free(cgroup->path);
    free(cgroup);
}
