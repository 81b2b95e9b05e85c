#include "wrapper/gate/dial.h"

enum {
    DIAL_MILLISECONDS = 30000,
    HEAD_START_MILLISECONDS = 250
};

int machine_socket(int family)
{
    return socket(family, SOCK_STREAM, 0);
}

Addresses loopback_addresses(void)
{
    return (Addresses){{address_from_ipv4((uint8_t[]){127, 0, 0, 1}), {{[15] = 1}}}, 2};
}

static int start_attempt(const Address *address, uint16_t port, SocketMaker *make)
{
    const SocketAddress remote = socket_address(address, port);
    int fd = make(remote.storage.ss_family);
    if (fd < 0)
        return -1;
    socket_prepare(fd);
    if (connect(fd, (const struct sockaddr *)&remote.storage, remote.length) != 0 &&
        errno != EINPROGRESS)
        close_descriptor(&fd);
    return fd;
}

/* Closes the attempts that have failed, and takes out one that has succeeded. */
static int take_connected(struct pollfd *attempts, size_t count, int *cause)
{
    for (struct pollfd *attempt = attempts; attempt < attempts + count; attempt++) {
        int error = 0;
        if (attempt->fd < 0 || attempt->revents == 0)
            continue;
        if (getsockopt(attempt->fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) != 0)
            error = errno;
        if (error == 0) {
            const int fd = attempt->fd;
            attempt->fd = -1;
            return fd;
        }
        *cause = error;
        close_descriptor(&attempt->fd);
    }
    return -1;
}

static bool any_open(const struct pollfd *attempts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (attempts[i].fd >= 0)
            return true;
    return false;
}

int dial(const Addresses *addresses, uint16_t port, SocketMaker *make, int partner)
{
    struct pollfd polled[1 + LOOKUP_MAX_ADDRESSES] = {{partner, 0, 0}};
    struct pollfd *attempts = polled + 1;
    const int64_t deadline = clock_milliseconds() + DIAL_MILLISECONDS;
    size_t started = 0;
    int fd = -1;
    int cause = 0;
    while (fd < 0 && polled[0].revents == 0 && clock_milliseconds() < deadline &&
           (started < addresses->count || any_open(attempts, started))) {
        if (started < addresses->count) {
            attempts[started] =
                (struct pollfd){start_attempt(&addresses->items[started], port, make), POLLOUT, 0};
            /* An earlier refusal explains more than this machine's lack of a family does. */
            if (attempts[started++].fd < 0) {
                cause = cause != 0 ? cause : errno;
                continue;
            }
        }
        const int64_t timeout =
            started < addresses->count ? HEAD_START_MILLISECONDS : deadline - clock_milliseconds();
        poll(polled, (nfds_t)(1 + started), (int)MAX(timeout, 0));
        fd = take_connected(attempts, started, &cause);
    }
    cause = any_open(attempts, started) ? ETIMEDOUT : cause;
    for (size_t i = 0; i < started; i++)
        close_descriptor(&attempts[i].fd);
    errno = cause;
    return fd;
}

bool dial_request(int fd, const Proxy *proxy, const char *method, const Target *target, int partner,
                  Buffer *answer)
{
    autofree char *authority = target_format(target);
    autobuffer request = {0};
    buffer_printf(&request, "%s %s HTTP/1.1\r\nHost: %s\r\n", method, authority, authority);
    if (proxy->credentials != NULL)
        buffer_printf(&request, "Proxy-Authorization: %s\r\n", proxy->credentials);
    buffer_add(&request, "\r\n");
    const TimedSocket peer = {
        fd, proxy->has_no_timeout ? NO_DEADLINE : clock_milliseconds() + DIAL_MILLISECONDS,
        partner};
    return socket_write_text(peer, request.data) &&
           socket_read_head(peer, answer, HTTP_MAX_RESPONSE_HEAD_BYTES);
}
