#include "wrapper/sandbox/linux_caller.h"

#include <sched.h>
#include <seccomp.h>
#include <sys/uio.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define BIT(signal) (1ULL << ((signal)-1))

enum {
    PAGE = 4096,
    ARGUMENTS = 6,
    MAX_TRIES = 2000
};

static char *read_proc(pid_t pid, const char *name)
{
    autofree char *path = xasprintf("/proc/%d/%s", pid, name);
    return file_read(path, (size_t)2 * PAGE, NULL);
}

static char *read_path(pid_t pid, const FileCall *call, const uint64_t *arguments)
{
    char text[PATH_MAX + 1] = "";
    const uint64_t address = arguments[call->path];
    const size_t first = PAGE - address % PAGE;
    /* NOLINTBEGIN(performance-no-int-to-ptr): these are addresses in another process */
    const struct iovec remote[] = {{(void *)(uintptr_t)address, first},
                                   {(void *)(uintptr_t)(address + first), PATH_MAX - first}};
    /* NOLINTEND(performance-no-int-to-ptr) */
    if (process_vm_readv(pid, &(struct iovec){text, PATH_MAX}, 1, remote, COUNT(remote), 0) <= 0 ||
        *text == '\0')
        return NULL;
    if (*text == '/')
        return xstrdup(text);

    const int folder = call->path > 0 ? (int)arguments[call->path - 1] : AT_FDCWD;
    autofree char *link = folder == AT_FDCWD ? xasprintf("/proc/%d/cwd", pid)
                                             : xasprintf("/proc/%d/fd/%d", pid, folder);
    char start[PATH_MAX] = "";
    return readlink(link, start, sizeof start - 1) > 0 && *start == '/' ? path_join(start, text)
                                                                        : NULL;
}

FileAccess caller_access(pid_t pid, const FileCall *call, const uint64_t *arguments)
{
    const bool is_open = call->use == USE_BY_FLAGS;
    const uint64_t flags = is_open ? arguments[call->path + 1] : 0;
    FileAccess access = {read_path(pid, call, arguments),
                         call->use,
                         is_open || call->call == SCMP_SYS(chdir),
                         !(flags & O_NOFOLLOW) && !(flags & O_EXCL),
                         flags & O_DIRECTORY,
                         flags & O_PATH};
    if (is_open)
        access.use = flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? USE_WRITE : USE_READ;
    if (access.only_finds)
        access.use = USE_STAT;
    return access;
}

FileAccess caller_pending_access(pid_t pid)
{
    autofree char *line = read_proc(pid, "syscall");
    for (int tries = 0; line != NULL && text_starts(line, "running") && tries < MAX_TRIES;
         tries++) {
        sched_yield();
        free(line);
        line = read_proc(pid, "syscall");
    }
    if (line == NULL || *line < '0' || *line > '9')
        return (FileAccess){.use = USE_STAT};
    char *next;
    const FileCall *call = seccomp_file_call(seccomp_arch_native(), (int)strtol(line, &next, 10));
    uint64_t arguments[ARGUMENTS];
    for (size_t i = 0; i < ARGUMENTS; i++)
        arguments[i] = strtoull(next, &next, 16);
    return call ? caller_access(pid, call, arguments) : (FileAccess){.use = USE_STAT};
}

static uint64_t status_field(const char *status, const char *label, int base)
{
    const char *line = status ? strstr(status, label) : NULL;
    return line ? strtoull(line + strlen(label), NULL, base) : 0;
}

/* Not that of the thread, which says nothing to the user. */
char *caller_name(pid_t pid)
{
    autofree char *status = read_proc(pid, "status");
    autofree char *name = read_proc((pid_t)status_field(status, "\nTgid:", 10), "comm");
    return name ? text_before(name, "\n") : NULL;
}

pid_t caller_parent(pid_t pid)
{
    autofree char *status = read_proc(pid, "status");
    return (pid_t)status_field(status, "\nPPid:", 10);
}

bool caller_is_interrupted(pid_t pid)
{
    const uint64_t routine =
        BIT(SIGCHLD) | BIT(SIGWINCH) | BIT(SIGURG) | BIT(SIGPROF) | BIT(SIGCONT);
    autofree char *status = read_proc(pid, "status");
    const uint64_t pending =
        status_field(status, "\nSigPnd:", 16) | status_field(status, "\nShdPnd:", 16);
    return status == NULL || (pending & ~status_field(status, "\nSigBlk:", 16) & ~routine) != 0;
}
