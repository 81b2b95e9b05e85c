#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum {
    MOST_SCRATCH_BYTES = 65536
};

#ifdef __APPLE__
static void closefrom(int first)
{
    autolist names = folder_list("/dev/fd", DT_UNKNOWN);
    if (names.count == 0)
        _exit(STATUS_FAILURE);
    EACH(name, &names) {
        const int fd = (int)strtol(*name, NULL, 10);
        if (fd >= first)
            close(fd);
    }
}

#endif

static _Noreturn void become(const Process *process)
{
    int copies[PROCESS_DESCRIPTORS];
    const int null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd < PROCESS_DESCRIPTORS; fd++)
        copies[fd] = fcntl(process->descriptors[fd] > 0 ? process->descriptors[fd] : null, F_DUPFD,
                           PROCESS_DESCRIPTORS);
    for (int fd = 0; fd < PROCESS_DESCRIPTORS; fd++)
        if (dup2(copies[fd], fd) < 0)
            _exit(STATUS_FAILURE);
    closefrom(PROCESS_DESCRIPTORS);

    char *const *words = process->arguments->items;
    char *const none[] = {NULL};
    if ((!process->detached || setsid() >= 0) &&
        (!process->detached || !isatty(STDIN_FILENO) || ioctl(STDIN_FILENO, TIOCSCTTY, 0) == 0) &&
        chdir("/") == 0)
        execve(words[0], words, process->environment ? process->environment->items : none);
    dprintf(STDERR_FILENO, "%s: %s\n", words[0], strerror(errno));
    _exit(STATUS_CANNOT_RUN);
}

pid_t process_start(const Process *process)
{
    const pid_t child = fork();
    if (child == 0)
        become(process);
    return child;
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
    char *text = xcalloc(MOST_SCRATCH_BYTES + 1, 1);
    if (pread(fd, text, MOST_SCRATCH_BYTES, 0) < 0)
        *text = '\0';
    return text;
}
