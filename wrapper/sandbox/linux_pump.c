#include "wrapper/sandbox/linux_pump.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
    CHUNK = 65536,
    EXACT_BYTES = 1 << 20
};

struct Pump {
    pthread_t thread;
    int outer;        /* the caller's descriptor */
    int inner;        /* our end of the command's pipe */
    struct stat file; /* behind `outer` */
    bool inward;
    int error;
    char bytes[CHUNK];
};

/* Waits for `fd`. False once nobody is left to read what this pump carries. */
static bool await(const Pump *pump, int fd, short events)
{
    struct pollfd watched[] = {{fd, events, 0}, {pump->inward ? pump->inner : pump->outer, 0, 0}};
    while (poll(watched, COUNT(watched), -1) < 0 && errno == EINTR)
        continue;
    return watched[1].revents == 0;
}

static size_t unread(const Pump *pump, size_t most)
{
    int count = 0;
    ioctl(pump->inner, FIONREAD, &count);
    return (size_t)count < most ? (size_t)count : most;
}

static void copy(Pump *pump, int from, int to)
{
    while (await(pump, from, POLLIN)) {
        const ssize_t got = read(from, pump->bytes, CHUNK);
        if (got < 0 && errno == EAGAIN)
            continue;
        if (got <= 0) {
            pump->error = got < 0 ? errno : 0;
            break;
        }
        for (ssize_t done = 0, wrote; done<got; done += wrote> 0 ? wrote : 0) {
            wrote = write(to, pump->bytes + done, (size_t)(got - done));
            if (wrote < 0 && !(errno == EAGAIN && await(pump, to, POLLOUT))) {
                pump->error = errno == EPIPE || errno == EAGAIN ? 0 : errno;
                return;
            }
        }
    }
}

/* Waits until the command has emptied its one-page pipe, or closed it. */
static size_t await_consumption(const Pump *pump, size_t lent)
{
    return await(pump, pump->inner, POLLOUT) ? lent : lent - unread(pump, lent);
}

/* Offers the next bytes of a pipe or file to the command, without taking them from it. */
static ssize_t lend(Pump *pump)
{
    if (S_ISFIFO(pump->file.st_mode))
        return tee(pump->outer, pump->inner, CHUNK, SPLICE_F_NONBLOCK);
    const ssize_t got =
        pread(pump->outer, pump->bytes, (size_t)getpagesize(), lseek(pump->outer, 0, SEEK_CUR));
    return got > 0 ? write(pump->inner, pump->bytes, (size_t)got) : got;
}

static void consume(Pump *pump, size_t count)
{
    struct pollfd source = {pump->outer, POLLIN, 0};
    if (count > 0 && poll(&source, 1, 0) == 1 && read(pump->outer, pump->bytes, count) < 0)
        pump->error = errno == EAGAIN ? 0 : errno;
}

/*
 * Takes from the caller's input only what the command has read, so that `while read` loops keep
 * their lines. That goes a page at a time; true if a command has read enough to switch to bulk.
 */
static bool feed_exactly(Pump *pump)
{
    for (size_t total = 0; total < EXACT_BYTES;) {
        if (!await(pump, pump->outer, POLLIN) || !await(pump, pump->inner, POLLOUT))
            return false;
        const ssize_t lent = lend(pump);
        if (lent < 0 && errno == EAGAIN)
            continue;
        if (lent <= 0) {
            pump->error = lent < 0 && errno != EPIPE ? errno : 0;
            return false;
        }
        consume(pump, await_consumption(pump, (size_t)lent));
        total += (size_t)lent;
    }
    return true;
}

static void *run(void *context)
{
    Pump *pump = context;
    const bool can_lend = S_ISFIFO(pump->file.st_mode) || S_ISREG(pump->file.st_mode);
    if (!pump->inward) {
        copy(pump, pump->inner, pump->outer);
    } else if (!can_lend || feed_exactly(pump)) {
        fcntl(pump->inner, F_SETPIPE_SZ, CHUNK);
        copy(pump, pump->outer, pump->inner);
    }
    close(pump->inner);
    /* A reader of this pipe sees its end now, and not only when scopeshelf exits. */
    autoclose int null = pump->outer == STDERR_FILENO ? -1 : open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null >= 0)
        dup2(null, pump->outer);
    return NULL;
}

/* Neither /dev/null nor a connected local stream can be reopened or turned elsewhere. */
static bool is_harmless(int fd, const struct stat *file)
{
    if (S_ISCHR(file->st_mode))
        return file->st_rdev == makedev(1, 3);
    int type = 0;
    struct sockaddr peer = {0};
    return S_ISSOCK(file->st_mode) &&
           getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0 &&
           getpeername(fd, &peer, &(socklen_t){sizeof peer}) == 0 && type == SOCK_STREAM &&
           peer.sa_family == AF_UNIX;
}

static bool start_thread(Pump *pump)
{
    sigset_t all;
    sigset_t original;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    errno = pthread_create(&pump->thread, NULL, run, pump);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return errno == 0;
}

int pumps_stand_in(Pumps *pumps, int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return -1;
    if (is_harmless(fd, &file))
        return fcntl(fd, F_DUPFD_CLOEXEC, 0);

    const int access_mode = fcntl(fd, F_GETFL) & O_ACCMODE;
    const bool inward = access_mode == O_RDWR ? fd == STDIN_FILENO : access_mode == O_RDONLY;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    Pump *pump = xcalloc(1, sizeof *pump);
    pump->outer = fd;
    pump->inner = ends[inward];
    pump->file = file;
    pump->inward = inward;
    fcntl(pump->inner, F_SETFL, O_NONBLOCK);
    if (inward)
        fcntl(pump->inner, F_SETPIPE_SZ, getpagesize());
    if (!start_thread(pump)) {
        close_descriptor(&ends[0]);
        close_descriptor(&ends[1]);
        free(pump);
        return -1;
    }
    PUSH(pumps, pump);
    return ends[!inward];
}

int pumps_finish(Pumps *pumps)
{
    int error = 0;
    EACH(pump, pumps) {
        pthread_join((*pump)->thread, NULL);
        error = error != 0 ? error : (*pump)->error;
        free(*pump);
    }
    free(pumps->items);
    *pumps = (Pumps){0};
    return error;
}
