#include "wrapper/sandbox/pump.h"

#include <sys/socket.h>

#include "base/alloc.h"
#include "base/process.h"

enum {
    MAX_READS_AFTER_END = 64
};

bool pump_await(const Pump *pump, int fd, short events)
{
    /* Output that has been read is delivered whatever happens to the sandbox. */
    const bool delivers = !pump->inward && fd == pump->outer;
    struct pollfd watched[] = {{fd, events, 0},
                               {pump->inward ? pump->inner : pump->outer, 0, 0},
                               {delivers ? -1 : pump->stop[0], POLLIN, 0}};
    while (poll(watched, COUNT(watched), -1) < 0 && errno == EINTR)
        continue;
    return watched[0].revents != 0 && watched[1].revents == 0;
}

static void copy(Pump *pump, int from, int to)
{
    /* A process that has detached on macOS may never stop writing. */
    for (int reads_left = MAX_READS_AFTER_END; reads_left > 0 && pump_await(pump, from, POLLIN);) {
        reads_left -= poll(&(struct pollfd){pump->stop[0], POLLIN, 0}, 1, 0) > 0;
        const ssize_t got = read(from, pump->bytes, PUMP_CHUNK);
        if (got < 0 && errno == EAGAIN)
            continue;
        if (got <= 0) {
            pump->error = got < 0 ? errno : 0;
            break;
        }
        for (ssize_t done = 0; done < got;) {
            const ssize_t wrote = write(to, pump->bytes + done, (size_t)(got - done));
            done += MAX(wrote, 0);
            if (wrote < 0 && !(errno == EAGAIN && pump_await(pump, to, POLLOUT))) {
                pump->error = errno == EPIPE || errno == EAGAIN ? 0 : errno;
                return;
            }
        }
    }
}

static void *run(void *context)
{
    Pump *pump = context;
    if (!pump->inward)
        copy(pump, pump->inner, pump->outer);
    else if (pump_begin_input(pump))
        copy(pump, pump->outer, pump->inner);
    close(pump->inner);
    /* A reader of this pipe sees its end now, and not only when scopeshelf exits. */
    autoclose int null = pump->outer == STDERR_FILENO ? -1 : open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null >= 0)
        dup2(null, pump->outer);
    return NULL;
}

/* Neither /dev/null nor a connected local stream can be reopened or connected elsewhere. */
static bool is_harmless(int fd, const struct stat *file)
{
    struct stat null;
    if (S_ISCHR(file->st_mode))
        return stat("/dev/null", &null) == 0 && file->st_rdev == null.st_rdev;
    int type = 0;
    struct sockaddr peer = {0};
    return S_ISSOCK(file->st_mode) &&
           getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0 &&
           getpeername(fd, &peer, &(socklen_t){sizeof peer}) == 0 && type == SOCK_STREAM &&
           peer.sa_family == AF_UNIX;
}

int pumps_add(Pumps *pumps, int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return -1;
    if (is_harmless(fd, &file) || pump_is_needless(&file))
        return fcntl(fd, F_DUPFD_CLOEXEC, 0);

    const int access_mode = fcntl(fd, F_GETFL) & O_ACCMODE;
    const bool inward = access_mode == O_RDWR ? fd == STDIN_FILENO : access_mode == O_RDONLY;
    int ends[2];
    if (!pipe_open(ends))
        return -1;
    Pump *pump = xcalloc(1, sizeof *pump);
    pump->outer = fd;
    pump->inner = ends[inward];
    pump->file = file;
    pump->inward = inward;
    fcntl(pump->inner, F_SETFL, O_NONBLOCK);
    if (!pipe_open(pump->stop) || !thread_start(&pump->thread, run, pump)) {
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
        close((*pump)->stop[1]);
        pthread_join((*pump)->thread, NULL);
        close((*pump)->stop[0]);
        error = error != 0 ? error : (*pump)->error;
        free(*pump);
    }
    free(pumps->items);
    *pumps = (Pumps){0};
    return error;
}
