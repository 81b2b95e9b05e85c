#include "wrapper/ipc/message.h"

#include <sys/socket.h>

#include "base/clock.h"

enum {
    MAX_TEXT_BYTES = 1 << 20
};

typedef struct {
    uint32_t kind;
    int32_t value;
    uint32_t length;
} Header;

typedef union {
    struct cmsghdr alignment;
    char bytes[CMSG_SPACE(sizeof(int))];
} Control;

bool message_send_bytes(int channel, void *bytes, size_t size, int fd)
{
    Control control = {0};
    struct iovec rest = {bytes, size};
    struct msghdr packet = {.msg_iov = &rest, .msg_iovlen = 1};
    if (fd >= 0) {
        packet.msg_control = control.bytes;
        packet.msg_controllen = sizeof control.bytes;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
        rights->cmsg_len = CMSG_LEN(sizeof fd);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    }
    while (rest.iov_len > 0) {
        const ssize_t sent = sendmsg(channel, &packet, MSG_NOSIGNAL);
        /* With a descriptor and little room, macOS fails where it would otherwise wait. */
        if (sent < 0 && errno == EMSGSIZE)
            poll(NULL, 0, 1);
        else if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0) {
            rest = (struct iovec){(char *)rest.iov_base + sent, rest.iov_len - (size_t)sent};
            packet = (struct msghdr){.msg_iov = &rest, .msg_iovlen = 1};
        }
    }
    return true;
}

static bool send_framed(int channel, int kind, int value, const char *text, int fd)
{
    const Header header = {(uint32_t)kind, value, text ? (uint32_t)strlen(text) + 1 : 0};
    autofree char *bytes = xmalloc(sizeof header + header.length);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, text ? text : "", header.length);
    return message_send_bytes(channel, bytes, sizeof header + header.length, fd);
}

bool message_send_descriptor(int channel, int kind, int value, int fd)
{
    return send_framed(channel, kind, value, NULL, fd);
}

bool message_send(int channel, int kind, int value)
{
    return send_framed(channel, kind, value, NULL, -1);
}

bool message_send_text(int channel, int kind, const char *text)
{
    return send_framed(channel, kind, 0, text, -1);
}

bool message_send_whole(int channel, const Message *message)
{
    return send_framed(channel, message->kind, message->value, message->text, message->fd);
}

bool message_await_end(int channel, int milliseconds)
{
    char unread[4096];
    const int64_t deadline = clock_milliseconds() + milliseconds;
    for (int64_t left = milliseconds; left >= 0; left = deadline - clock_milliseconds())
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, (int)left) > 0 &&
            read(channel, unread, sizeof unread) <= 0)
            return true;
    return false;
}

void message_set_timeout(int channel)
{
    const struct timeval timeout = {5, 0};
    setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

bool message_is_waiting(int channel)
{
    return poll(&(struct pollfd){channel, POLLIN, 0}, 1, 0) > 0;
}

static bool receive_whole(int channel, void *bytes, size_t size, int *fd)
{
    for (size_t done = 0; done < size;) {
        Control control = {0};
        struct iovec rest = {(char *)bytes + done, size - done};
        struct msghdr packet = {.msg_iov = &rest,
                                .msg_iovlen = 1,
                                .msg_control = control.bytes,
                                .msg_controllen = CMSG_LEN(sizeof *fd)};
        const ssize_t got = recvmsg(channel, &packet, 0);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
        if (rights != NULL && rights->cmsg_type == SCM_RIGHTS) {
            close_descriptor(fd);
            memcpy(fd, CMSG_DATA(rights), sizeof *fd);
            fcntl(*fd, F_SETFD, FD_CLOEXEC);
        }
        done += (size_t)got;
    }
    return true;
}

bool message_receive(int channel, Message *message)
{
    *message = (Message){.fd = -1};
    Header header;
    if (!receive_whole(channel, &header, sizeof header, &message->fd) ||
        header.kind >= MESSAGE_KIND_LIMIT || header.length > MAX_TEXT_BYTES)
        return false;
    message->kind = (int)header.kind;
    message->value = header.value;
    if (header.length == 0)
        return true;
    message->text = xcalloc(header.length + 1, 1);
    return receive_whole(channel, message->text, header.length, &message->fd);
}

void message_free(Message *message)
{
    free(message->text);
    message->text = NULL;
    close_descriptor(&message->fd);
}

int message_take_descriptor(Message *message)
{
    const int fd = message->fd;
    message->fd = -1;
    return fd;
}
