#include "base/process.h"

#include <err.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#ifdef __APPLE__
#define CLOSE_OTHER_DESCRIPTORS POSIX_SPAWN_CLOEXEC_DEFAULT
/* macOS 26 has a new name for addchdir, which earlier ones lack. */
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#else
#define CLOSE_OTHER_DESCRIPTORS 0
#endif

enum {
    MAX_SCRATCH_BYTES = 16 << 20
};

/* No dup2 overwrites a descriptor that a later one needs, as all sources are above 2. */
static int add_file_actions(const Process *process, posix_spawn_file_actions_t *actions)
{
    int cause = 0;
    for (int fd = 0; fd < PROCESS_DESCRIPTORS && cause == 0; fd++)
        cause = process->descriptors[fd] > 0
                    ? posix_spawn_file_actions_adddup2(actions, process->descriptors[fd], fd)
                    : posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0);
#ifndef __APPLE__
    if (cause == 0)
        cause = posix_spawn_file_actions_addclosefrom_np(actions, PROCESS_DESCRIPTORS);
#endif
    return cause;
}

/* glibc would leave its internal signals ignored in the child. sigdelset() refuses just those. */
static int set_attributes(const Process *process, posix_spawnattr_t *attributes)
{
    sigset_t reserved;
    memset(&reserved, 0xff, sizeof reserved);
    for (int number = 1; number < NSIG; number++)
        sigdelset(&reserved, number);
    const int cause = posix_spawnattr_setsigdefault(attributes, &reserved);
    return cause != 0 ? cause
                      : posix_spawnattr_setflags(attributes,
                                                 POSIX_SPAWN_SETSIGDEF | CLOSE_OTHER_DESCRIPTORS |
                                                     (process->detached ? POSIX_SPAWN_SETSID : 0));
}

/* After a fork(2), this process would take a page fault for every page that it writes. */
pid_t process_start(const Process *process)
{
    char *const *words = process->arguments->items;
    char *const none[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t child;
    if ((errno = posix_spawn_file_actions_init(&actions)) != 0 ||
        (errno = posix_spawnattr_init(&attributes)) != 0)
        err(STATUS_FAILURE, NULL);
    int cause = add_file_actions(process, &actions);
    if (cause == 0)
        cause = posix_spawn_file_actions_addchdir_np(&actions, "/");
    if (cause == 0)
        cause = set_attributes(process, &attributes);
    if (cause == 0)
        cause = posix_spawn(&child, words[0], &actions, &attributes, words,
                            process->environment ? process->environment->items : none);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = cause;
    return cause == 0 ? child : -1;
}

int process_wait(pid_t child)
{
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return STATUS_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL + WTERMSIG(status);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t all;
    sigset_t original;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    const int cause = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    errno = cause;
    return cause == 0;
}

static bool close_on_exec(const int ends[2])
{
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

bool pipe_open(int ends[2])
{
    return pipe(ends) == 0 && close_on_exec(ends);
}

bool socket_pair_open(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && close_on_exec(ends);
}

int scratch_open(void)
{
    FILE *file = tmpfile();
    if (file == NULL)
        return -1;
    const int fd = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    fclose(file);
    return fd;
}

char *scratch_read(int fd)
{
    struct stat status;
    const off_t size = fstat(fd, &status) == 0 ? status.st_size : 0;
    const off_t length = MIN(size, MAX_SCRATCH_BYTES);
    char *text = xcalloc((size_t)length + 1, 1);
    if (pread(fd, text, (size_t)length, size - length) < 0)
        *text = '\0';
    return text;
}
