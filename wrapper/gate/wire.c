#include "wrapper/gate/wire.h"

#include <arpa/inet.h>
#include <errno.h>
#include <event2/util.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

enum {
    PEEKED_BYTES = 512,
    RECHECK_MILLISECONDS = 30000
};

int wire_poll(struct pollfd *watched, size_t count, int milliseconds)
{
#ifdef __APPLE__
    /* There, poll(2) says nothing of a socket that nothing is asked of, not even that it broke. */
    for (int ready; milliseconds < 0;) {
        if ((ready = poll(watched, (nfds_t)count, RECHECK_MILLISECONDS)) != 0)
            return ready;
        for (struct pollfd *next = watched; next < watched + count; next++) {
            struct sockaddr peer;
            if (next->fd >= 0 && next->events == 0 &&
                getpeername(next->fd, &peer, &(socklen_t){sizeof peer}) != 0) {
                next->revents = POLLHUP;
                return 1;
            }
        }
    }
#endif
    return poll(watched, (nfds_t)count, milliseconds);
}

bool wire_await(Wire wire, short events)
{
    struct pollfd watched[] = {{wire.fd, events, 0}, {wire.partner, 0, 0}};
    int ready;
    do {
        const int64_t left = wire.deadline - clock_milliseconds();
        ready = wire_poll(watched, COUNT(watched),
                          wire.deadline == WIRE_FOREVER ? -1 : (int)MAX(left, 0));
    } while (ready < 0 && errno == EINTR);
    errno = ready == 0 ? ETIMEDOUT : ECONNRESET;
    return watched[0].revents != 0;
}

static ssize_t receive(Wire wire, void *bytes, size_t length, int flags)
{
    ssize_t got;
    while ((got = recv(wire.fd, bytes, length, flags)) < 0 && errno == EAGAIN &&
           wire_await(wire, POLLIN))
        continue;
    if (got == 0)
        errno = ECONNRESET;
    return got;
}

bool wire_read(Wire wire, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got = receive(wire, (char *)bytes + done, length - done, 0);
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool wire_read_line(Wire wire, Buffer *text, size_t limit)
{
    for (const char *end = NULL; end == NULL;) {
        char bytes[PEEKED_BYTES];
        const ssize_t got = receive(wire, bytes, sizeof bytes, MSG_PEEK);
        if (got <= 0)
            return false;
        end = memchr(bytes, '\n', (size_t)got);
        const size_t length = (size_t)(end ? end + 1 - bytes : got);
        errno = text->length + length > limit ? EMSGSIZE : EPROTO;
        if (errno == EMSGSIZE || memchr(bytes, '\0', length) != NULL ||
            !wire_read(wire, bytes, length))
            return false;
        buffer_append(text, bytes, length);
    }
    return true;
}

bool wire_read_head(Wire wire, Head *head)
{
    autobuffer text = {0};
    for (size_t start = 0; wire_read_line(wire, &text, HTTP_MOST_HEAD_BYTES); start = text.length) {
        if (text.data[start + (text.data[start] == '\r')] != '\n')
            continue;
        const bool valid = head_parse(text.data, head);
        errno = head->fields.count > HTTP_MOST_FIELDS ? EMSGSIZE : EPROTO;
        return valid;
    }
    return false;
}

bool wire_write(Wire wire, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t sent = send(wire.fd, (const char *)bytes + done, length - done, 0);
        if (sent < 0 && (errno != EAGAIN || !wire_await(wire, POLLOUT)))
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool wire_write_text(Wire wire, const char *text)
{
    return wire_write(wire, text, strlen(text));
}

void wire_prepare(int fd)
{
    fcntl(fd, F_SETFL, O_NONBLOCK);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_OOBINLINE, &(int){1}, sizeof(int));
}

bool wire_has_ended(int fd)
{
#ifdef POLLRDHUP
    struct pollfd watched = {fd, POLLRDHUP, 0};
#else
    struct pollfd watched = {fd, POLLIN, 0};
#endif
    return poll(&watched, 1, 0) > 0 && (watched.revents & ~POLLIN) != 0;
}

void wire_spoil(int fd)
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

Address address_of(const struct sockaddr *address)
{
    const char *bytes = (const char *)address;
    if (address->sa_family == AF_INET)
        return address_from_ipv4(bytes + offsetof(struct sockaddr_in, sin_addr));
    Address result;
    memcpy(result.bytes, bytes + offsetof(struct sockaddr_in6, sin6_addr), sizeof result.bytes);
    return result;
}

int wire_listen(int fd, const Address *address, uint16_t port)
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
