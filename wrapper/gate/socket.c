#include "wrapper/gate/socket.h"

#include <event2/util.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

enum {
    PEEKED_BYTES = 512,
    RECHECK_MILLISECONDS = 30000
};

int socket_poll(struct pollfd *polled, size_t count, int milliseconds)
{
#ifdef __APPLE__
    /* On macOS, poll(2) does not report that a socket broke unless some event is asked for. */
    for (int ready; milliseconds < 0;) {
        if ((ready = poll(polled, (nfds_t)count, RECHECK_MILLISECONDS)) != 0)
            return ready;
        for (struct pollfd *next = polled; next < polled + count; next++) {
            struct sockaddr peer;
            if (next->fd >= 0 && next->events == 0 &&
                getpeername(next->fd, &peer, &(socklen_t){sizeof peer}) != 0) {
                next->revents = POLLHUP;
                return 1;
            }
        }
    }
#endif
    return poll(polled, (nfds_t)count, milliseconds);
}

bool socket_await(TimedSocket peer, short events)
{
    struct pollfd polled[] = {{peer.fd, events, 0}, {peer.partner, 0, 0}};
    int ready;
    do {
        const int64_t left = peer.deadline - clock_milliseconds();
        ready = socket_poll(polled, COUNT(polled),
                            peer.deadline == NO_DEADLINE ? -1 : (int)MAX(left, 0));
    } while (ready < 0 && errno == EINTR);
    errno = ready == 0 ? ETIMEDOUT : ECONNRESET;
    return polled[0].revents != 0;
}

static ssize_t receive(TimedSocket peer, void *bytes, size_t length, int flags)
{
    ssize_t got;
    while ((got = recv(peer.fd, bytes, length, flags)) < 0 && errno == EAGAIN &&
           socket_await(peer, POLLIN))
        continue;
    if (got == 0)
        errno = ECONNRESET;
    return got;
}

bool socket_read(TimedSocket peer, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got = receive(peer, (char *)bytes + done, length - done, 0);
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool socket_read_line(TimedSocket peer, Buffer *text, size_t limit)
{
    for (const char *end = NULL; end == NULL;) {
        char bytes[PEEKED_BYTES];
        const ssize_t got = receive(peer, bytes, sizeof bytes, MSG_PEEK);
        if (got <= 0)
            return false;
        end = memchr(bytes, '\n', (size_t)got);
        const size_t length = (size_t)(end ? end + 1 - bytes : got);
        errno = text->length + length > limit ? EMSGSIZE : EPROTO;
        if (errno == EMSGSIZE || memchr(bytes, '\0', length) != NULL ||
            !socket_read(peer, bytes, length))
            return false;
        buffer_append(text, bytes, length);
    }
    return true;
}

bool socket_skip_line_ends(int fd)
{
    char bytes[PEEKED_BYTES + 1] = "";
    const ssize_t got = recv(fd, bytes, PEEKED_BYTES, MSG_PEEK);
    if (got <= 0)
        return got == 0 || errno != EAGAIN;
    const size_t ends = strspn(bytes, "\r\n");
    return (ends > 0 && recv(fd, bytes, ends, 0) < 0) || ends < (size_t)got;
}

bool socket_read_head(TimedSocket peer, Buffer *text, size_t limit)
{
    while (!socket_skip_line_ends(peer.fd))
        if (!socket_await(peer, POLLIN))
            return false;
    for (size_t start = 0; socket_read_line(peer, text, limit); start = text->length)
        if (text->data[start] == '\r' || text->data[start] == '\n')
            return true;
    return false;
}

bool socket_write(TimedSocket peer, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t sent = send(peer.fd, (const char *)bytes + done, length - done, 0);
        if (sent < 0 && (errno != EAGAIN || !socket_await(peer, POLLOUT)))
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool socket_write_text(TimedSocket peer, const char *text)
{
    return socket_write(peer, text, strlen(text));
}

void socket_linger(TimedSocket peer)
{
    char unread[1024];
    if (shutdown(peer.fd, SHUT_WR) == 0)
        while (clock_milliseconds() < peer.deadline && socket_read(peer, unread, sizeof unread))
            continue;
}

void socket_prepare(int fd)
{
    fcntl(fd, F_SETFL, O_NONBLOCK);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_OOBINLINE, &(int){1}, sizeof(int));
}

bool socket_has_ended(int fd)
{
#ifdef POLLRDHUP
    struct pollfd polled = {fd, POLLRDHUP, 0};
#else
    struct pollfd polled = {fd, POLLIN, 0};
#endif
    return poll(&polled, 1, 0) > 0 && (polled.revents & ~POLLIN) != 0;
}

bool socket_is_at_end(int fd)
{
    int unread;
    return socket_has_ended(fd) && ioctl(fd, FIONREAD, &unread) == 0 && unread == 0;
}

void socket_set_send_timeout(int fd, int milliseconds)
{
#ifdef TCP_USER_TIMEOUT
    setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
#else
    (void)fd, (void)milliseconds;
#endif
}

void socket_reset_on_close(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
}

SocketAddress socket_address(const Address *address, uint16_t port)
{
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port)};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    const uint8_t *ipv4 = address_ipv4(address);
    if (ipv4 != NULL)
        memcpy(&four.sin_addr, ipv4, sizeof four.sin_addr);
    memcpy(&six.sin6_addr, address->bytes, sizeof six.sin6_addr);

    SocketAddress result = {.length = ipv4 ? sizeof four : sizeof six};
    memcpy(&result.storage, ipv4 ? (void *)&four : (void *)&six, result.length);
    return result;
}

int socket_listen(int fd, const Address *address, uint16_t port)
{
    const SocketAddress local = socket_address(address, port);
    if (fd < 0 || evutil_make_listen_socket_reuseable(fd) != 0 ||
        evutil_make_socket_closeonexec(fd) != 0 || evutil_make_socket_nonblocking(fd) != 0 ||
        bind(fd, (const struct sockaddr *)&local.storage, local.length) != 0 ||
        (listen(fd, SOMAXCONN) != 0 && errno != EOPNOTSUPP))
        close_descriptor(&fd);
#ifdef TCP_CONGESTION
    /* A loopback is never congested, and BBR's pacing would cost a sixth of the speed. */
    if (fd >= 0)
        setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
#endif
    return fd;
}
