/*
 * What the macOS back end calls, on Linux. The program that is linked with this confines nothing:
 * it shows that folders, arguments, messages and hang-ups are right. Apple's programs are replaced
 * by the scripts in $ROOT/mocks.
 */
#include "tests/standin/standin.h"

#include <ctype.h>
#include <dirent.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/darwin_sandbox.h"
#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "tests/standin/libproc.h"

const int SANDBOX_CHECK_NO_REPORT = 0x40000000;

const char *standin_root(void)
{
    autofree char *path = file_real_path("/proc/self/exe");
    path_ascend(path);
    path_ascend(path);
    return intern(path);
}

static char *read_of(pid_t pid, const char *name, size_t *length)
{
    autofree char *path = xasprintf("/proc/%d/%s", pid, name);
    return file_read(path, 1 << 20, length);
}

static bool has_variable(pid_t pid, const char *start)
{
    size_t length;
    autofree char *variables = read_of(pid, "environ", &length);
    return variables != NULL && memmem(variables, length, start, strlen(start)) != NULL;
}

/* A process counts as confined by its variables, and then may write only its temp folder. */
int sandbox_check(pid_t pid, const char *operation, int filter, ...)
{
    if (operation == NULL)
        return getenv("SCOPESHELF_SESSION") != NULL || getenv("CONFINED") != NULL ||
               has_variable(pid, "SCOPESHELF_SESSION=");
    va_list arguments;
    va_start(arguments, filter);
    const char *path = va_arg(arguments, const char *);
    va_end(arguments);
    autofree char *temp = xasprintf("TMPDIR=%s", path);
    const int by_extension = standin_check_extensions(operation, path);
    return by_extension >= 0 ? by_extension : !has_variable(pid, temp);
}

int proc_listallpids(void *buffer, int size)
{
    autolist names = folder_list("/proc", DT_DIR);
    int count = 0;
    EACH(name, &names) {
        autofree char *path = xasprintf("/proc/%s/stat", *name);
        autofree char *status = isdigit((unsigned char)**name) ? file_read(path, 4096, NULL) : NULL;
        /* launchd reaps at once; a container's first process may never. */
        if (status != NULL && strstr(status, ") Z ") == NULL && count < size / (int)sizeof(pid_t))
            ((pid_t *)buffer)[count++] = (pid_t)strtol(*name, NULL, 10);
    }
    return count;
}

int proc_listpids(uint32_t type, uint32_t user, void *buffer, int size)
{
    (void)type, (void)user;
    return proc_listallpids(buffer, size) * (int)sizeof(pid_t);
}

/* A field of /proc/PID/stat, by its number in proc_pid_stat(5). */
static uint64_t stat_field(const char *text, size_t number)
{
    autolist fields = list_split(strrchr(text, ')'), " ");
    return strtoull(fields.items[number - 2], NULL, 10);
}

int proc_pidinfo(int pid, int flavor, uint64_t argument, void *buffer, int size)
{
    (void)flavor, (void)argument;
    autofree char *text = read_of(pid, "stat", NULL);
    if (text == NULL)
        return 0;
    struct proc_taskallinfo *info = buffer;
    *info = (struct proc_taskallinfo){{.pbi_flags = stat_field(text, 9) & 0x40 ? 0 : PROC_FLAG_EXEC,
                                       .pbi_ppid = stat_field(text, 4),
                                       .pbi_pgid = stat_field(text, 5),
                                       .pbi_start_tvusec = stat_field(text, 22)},
                                      {(int32_t)stat_field(text, 20)}};
    proc_name(pid, info->pbsd.pbi_comm, sizeof info->pbsd.pbi_comm);
    return size;
}

int proc_pid_rusage(int pid, int flavor, rusage_info_t *buffer)
{
    (void)flavor;
    autofree char *text = read_of(pid, "stat", NULL);
    if (text != NULL)
        *(struct rusage_info_v1 *)buffer =
            (struct rusage_info_v1){stat_field(text, 24) * getpagesize(), stat_field(text, 11)};
    return text ? 0 : -1;
}

int proc_name(int pid, void *buffer, unsigned size)
{
    autofree char *path = xasprintf("/proc/%d/comm", pid);
    autofree char *name = file_read(path, size, NULL);
    return name ? snprintf(buffer, size, "%.*s", (int)strcspn(name, "\n"), name) : 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(posix_spawn) __real_posix_spawn;

size_t __wrap_confstr(int name, char *text, size_t size)
{
    return name == _CS_DARWIN_USER_TEMP_DIR ? snprintf(text, size, "%s/T/", standin_root()) + 1 : 0;
}

int __wrap_posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const *words,
                       char *const *environment)
{
    autofree char *mock = xasprintf("%s/mocks/%s", standin_root(), path_name(path));
    return __real_posix_spawn(
        child, text_starts(path, "/usr/bin/") || text_equal(path, "/bin/launchctl") ? mock : path,
        actions, attributes, words, environment);
}
/* NOLINTEND(bugprone-reserved-identifier) */
