#include "wrapper/sandbox/pump.h"

#include <sys/ioctl.h>

enum {
    EXACT_BYTES = 1 << 20
};

static size_t unread(const Pump *pump, size_t max)
{
    int count = 0;
    ioctl(pump->inner, FIONREAD, &count);
    return (size_t)count < max ? (size_t)count : max;
}

/* Waits until the command has emptied its one-page pipe, or closed it. */
static size_t await_consumption(const Pump *pump, size_t offered)
{
    return pump_await(pump, pump->inner, POLLOUT) ? offered : offered - unread(pump, offered);
}

/* Offers the next bytes of a pipe or file to the command, without taking them from it. */
static ssize_t offer(Pump *pump)
{
    if (S_ISFIFO(pump->file.st_mode))
        return tee(pump->outer, pump->inner, PUMP_CHUNK, SPLICE_F_NONBLOCK);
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
 * their lines. It goes a page at a time. True once the command has read enough to copy in bulk.
 */
static bool feed_exactly(Pump *pump)
{
    for (size_t total = 0; total < EXACT_BYTES;) {
        if (!pump_await(pump, pump->outer, POLLIN) || !pump_await(pump, pump->inner, POLLOUT))
            return false;
        const ssize_t offered = offer(pump);
        if (offered < 0 && errno == EAGAIN)
            continue;
        if (offered <= 0) {
            pump->error = offered < 0 && errno != EPIPE ? errno : 0;
            return false;
        }
        consume(pump, await_consumption(pump, (size_t)offered));
        total += (size_t)offered;
    }
    return true;
}

/* Through /proc even a pipe can be reopened for writing, such as the one in `curl | sh`. */
bool pump_is_needless(const struct stat *file)
{
    (void)file;
    return false;
}

bool pump_begin_input(Pump *pump)
{
    if (!S_ISFIFO(pump->file.st_mode) && !S_ISREG(pump->file.st_mode))
        return true;
    fcntl(pump->inner, F_SETPIPE_SZ, getpagesize());
    const bool more = feed_exactly(pump);
    fcntl(pump->inner, F_SETPIPE_SZ, PUMP_CHUNK);
    return more;
}
