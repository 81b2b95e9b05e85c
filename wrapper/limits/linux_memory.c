/*
 * We own the sandbox's user namespace, so a process that makes itself non-dumpable still shows its
 * mappings to us.
 */
#include "wrapper/limits/linux_memory.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "base/text.h"
#include "wrapper/limits/linux_fields.h"
#include "wrapper/limits/linux_procfs.h"

enum {
    KIB = 1024,
    BLOCK_BYTES = 512,
    VFORK_MILLISECONDS = 500
};

/* The columns of /proc/sysvipc/shm, and those of a mapping's first line in smaps. */
enum {
    SEGMENT_CREATOR = 4,
    SEGMENT_RESIDENT = 14,
    SEGMENT_SWAPPED,
    SEGMENT_COLUMNS
};
enum {
    MAPPING_DEVICE = 3,
    MAPPING_INODE,
    MAPPING_PATH,
    MAPPING_COLUMNS
};

/* The memfd files that have been counted. */
typedef struct {
    uint64_t *items;
    size_t count;
} Inodes;

static bool inodes_have(const Inodes *inodes, uint64_t wanted)
{
    EACH(inode, inodes)
        if (*inode == wanted)
            return true;
    return false;
}

/* The folder of a thread that is alive: once the first has exited, the process shows no memory. */
static int open_thread(int proc, const Member *member)
{
    autofree char *path = xasprintf("%d", member->pid);
    autoclose int process = openat(proc, path, O_PATH | O_CLOEXEC);
    autofree char *sizes = fields_read(process, "statm");
    if (fields_number(sizes, "") > 0)
        return fcntl(process, F_DUPFD_CLOEXEC, 0);
    autolist threads = procfs_numbers(process, "task");
    autofree char *other = xasprintf("task/%s", threads.count > 1 ? threads.items[1] : path);
    return openat(process, other, O_PATH | O_CLOEXEC);
}

uint64_t memory_estimate(int proc, const Members *members)
{
    autofree char *machine = fields_read(proc, "meminfo");
    /* Shared memory that is swapped out is in no line of its own. */
    uint64_t total = fields_number(machine, "Shmem:") + fields_number(machine, "SwapTotal:") -
                     fields_number(machine, "SwapFree:");
    EACH(member, members) {
        autoclose int thread = open_thread(proc, member);
        autofree char *status = fields_read(thread, "status");
        total += fields_number(status, "RssAnon:") + fields_number(status, "VmPTE:");
    }
    return total * KIB;
}

/* A memfd takes memory without being mapped. The first process that holds it answers for it. */
static uint64_t count_memfds(int thread, Inodes *counted)
{
    static const char prefix[] = "/memfd:";
    autolist descriptors = procfs_numbers(thread, "fd");
    uint64_t total = 0;
    EACH(descriptor, &descriptors) {
        autofree char *path = xasprintf("fd/%s", *descriptor);
        char target[sizeof prefix] = "";
        struct stat status;
        if (readlinkat(thread, path, target, sizeof target - 1) < 0 ||
            !text_equal(target, prefix) || fstatat(thread, path, &status, 0) != 0 ||
            inodes_have(counted, status.st_ino))
            continue;
        PUSH(counted, status.st_ino);
        total += (uint64_t)status.st_blocks * BLOCK_BYTES;
    }
    return total;
}

/* The device of shared memory that is in no mounted tmpfs, as smaps spells it. */
static char *nameless_device(void)
{
    autoclose int sample = memfd_create("sample", MFD_CLOEXEC);
    struct stat status;
    return fstat(sample, &status) == 0
               ? xasprintf("%02x:%02x", major(status.st_dev), minor(status.st_dev))
               : NULL;
}

/* Its share of the shared memory that only mappings lead to. */
static uint64_t count_shared_mappings(int thread, const Inodes *counted)
{
    autofree char *device = nameless_device();
    autofree char *text = fields_read(thread, "smaps");
    uint64_t total = 0;
    bool counts = false;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
        if (counts && text_starts(line, "Pss:"))
            total += fields_number(line, "Pss:") * KIB;
        if (line[strspn(line, "0123456789abcdef")] != '-')
            continue;
        autolist columns = list_split(line, " ");
        counts = columns.count >= MAPPING_COLUMNS &&
                 text_equal(columns.items[MAPPING_DEVICE], device) &&
                 !text_starts(columns.items[MAPPING_PATH], "/SYSV") &&
                 !inodes_have(counted, strtoull(columns.items[MAPPING_INODE], NULL, 10));
    }
    return total;
}

/* Between vfork and exec, a child shows all its parent's pages as its own. */
static bool borrows_memory(const Member *member, const char *summary)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    const int64_t age = now.tv_sec * 1000 + now.tv_nsec / 1000000 -
                        (int64_t)member->started * 1000 / sysconf(_SC_CLK_TCK);
    return member->is_fork && age < VFORK_MILLISECONDS &&
           fields_number(summary, "Pss_Anon:") > fields_number(summary, "Anonymous:") / 4 * 3;
}

static uint64_t count_pages(int thread, const Member *member, const Inodes *counted)
{
    autofree char *summary = fields_read(thread, "smaps_rollup");
    autofree char *status = fields_read(thread, "status");
    if (borrows_memory(member, summary))
        return 0;
    /* The mappings of a program that we may run but not read are closed to us. */
    const uint64_t own =
        summary ? fields_number(summary, "Pss_Anon:") + fields_number(summary, "SwapPss:")
                : fields_number(status, "RssAnon:") + fields_number(status, "RssShmem:") +
                      fields_number(status, "VmSwap:");
    return (own + fields_number(status, "VmPTE:")) * KIB +
           (fields_number(summary, "Pss_Shmem:") > 0 ? count_shared_mappings(thread, counted) : 0);
}

/* Adds each segment to its creator, and gives the size of those whose creator has exited. */
static uint64_t count_segments(int segments, Members *members)
{
    autofree char *text = fields_read_again(segments);
    autolist lines = list_split(text ? text : "", "\n");
    uint64_t left_over = 0;
    EACH(line, &lines) {
        autolist columns = list_split(*line, " ");
        if (columns.count < SEGMENT_COLUMNS)
            continue;
        Member *creator =
            members_find(members, (pid_t)strtol(columns.items[SEGMENT_CREATOR], NULL, 10));
        *(creator ? &creator->use[RESOURCE_MEMORY] : &left_over) +=
            strtoull(columns.items[SEGMENT_RESIDENT], NULL, 10) +
            strtoull(columns.items[SEGMENT_SWAPPED], NULL, 10);
    }
    return left_over;
}

uint64_t memory_measure(int proc, int segments, Members *members)
{
    Inodes counted = {0};
    EACH(member, members) {
        autoclose int thread = open_thread(proc, member);
        member->use[RESOURCE_MEMORY] = count_memfds(thread, &counted);
    }
    EACH(member, members) {
        autoclose int thread = open_thread(proc, member);
        member->use[RESOURCE_MEMORY] += count_pages(thread, member, &counted);
    }
    free(counted.items);
    const uint64_t left_over = count_segments(segments, members);
    return left_over + members_total(members, RESOURCE_MEMORY);
}
