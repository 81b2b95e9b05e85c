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

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/standin/libproc.h"

int sandbox_check(pid_t pid, const char *operation, int filter, ...)
{
    (void)pid, (void)operation, (void)filter;
    return getenv("SCOPESHELF_SESSION") != NULL || getenv("CONFINED") != NULL;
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
    return name == _CS_DARWIN_USER_TEMP_DIR ? snprintf(text, size, "%s/T/", getenv("ROOT")) + 1 : 0;
}

int __wrap_posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const *words,
                       char *const *environment)
{
    autofree char *mock = xasprintf("%s/mocks/%s", getenv("ROOT"), path_name(path));
    return __real_posix_spawn(child, text_starts(path, "/usr/bin/") ? mock : path, actions,
                              attributes, words, environment);
}
/* NOLINTEND(bugprone-reserved-identifier) */
