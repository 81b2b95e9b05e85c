#include "wrapper/limits/linux_procfs.h"

#include <ctype.h>
#include <dirent.h>

#include "wrapper/limits/linux_fields.h"

/* The fields of /proc/PID/stat after the name; see proc_pid_stat(5). */
enum {
    STAT_PARENT = 1,
    STAT_GROUP = 2,
    STAT_FLAGS = 6,
    STAT_CHILDRENS_FAULTS = 8,
    STAT_THREADS = 17,
    STAT_STARTED = 19,
    STAT_COUNT
};

enum {
    INIT_PID = 1,
    FLAG_FORKED_WITHOUT_EXEC = 0x40
};

List procfs_numbers(int folder, const char *path)
{
    List names = {0};
    int fd = openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    if (listing == NULL) {
        close_descriptor(&fd);
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        if (isdigit((unsigned char)entry->d_name[0]))
            list_add(&names, entry->d_name);
    closedir(listing);
    return names;
}

/* A process can put anything in its name, so only the last parenthesis ends that. */
static bool read_member(int folder, const char *path, Member *member)
{
    autofree char *text = fields_read(folder, path);
    const char *name = text ? strchr(text, '(') : NULL;
    char *rest = name ? strrchr(name, ')') : NULL;
    if (rest == NULL || strlen(rest) < strlen(") S"))
        return false;
    *rest = '\0';
    rest += strlen(") S");
    uint64_t fields[STAT_COUNT];
    for (size_t i = STAT_PARENT; i < COUNT(fields); i++)
        fields[i] = strtoull(rest, &rest, 10);
    *member = (Member){.pid = (pid_t)strtol(text, NULL, 10),
                       .parent = (pid_t)fields[STAT_PARENT],
                       .group = (pid_t)fields[STAT_GROUP],
                       .use[RESOURCE_PROCESSES] = fields[STAT_THREADS],
                       .started = fields[STAT_STARTED],
                       .reaped = fields[STAT_CHILDRENS_FAULTS],
                       .is_fork = (fields[STAT_FLAGS] & FLAG_FORKED_WITHOUT_EXEC) != 0};
    snprintf(member->name, sizeof member->name, "%s", name + 1);
    return true;
}

Members procfs_list(int proc)
{
    autolist pids = procfs_numbers(proc, ".");
    Members members = {0};
    EACH(pid, &pids) {
        autofree char *path = xasprintf("%s/stat", *pid);
        Member member;
        if (read_member(proc, path, &member) && member.pid != INIT_PID)
            PUSH(&members, member);
    }
    members_sort(&members);
    return members;
}

int procfs_open(int proc, const Member *member)
{
    autofree char *name = xasprintf("%d", member->pid);
    int folder = openat(proc, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    Member now;
    if (!read_member(folder, "stat", &now) || now.started != member->started)
        close_descriptor(&folder);
    return folder;
}
