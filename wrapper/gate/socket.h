/* Blocking steps on sockets that do not block. Nothing is read beyond what is asked for. */
#pragma once

#include <sys/socket.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "wrapper/gate/http.h"

enum {
    NO_DEADLINE = -1,
    HANDSHAKE_MILLISECONDS = 30000, /* for a peer to say what it wants */
    LINGER_MILLISECONDS = 1000
};

/* A socket, and how long to wait for it. */
typedef struct {
    int fd;
    int64_t deadline; /* as clock_milliseconds() counts, or NO_DEADLINE */
    int partner;      /* waiting also ends when this socket breaks; may be -1 */
} TimedSocket;

typedef struct {
    struct sockaddr_storage storage;
    socklen_t length;
} SocketAddress;

/* Like poll(2) on Linux: a socket with no events asked for is reported when it breaks. */
int socket_poll(struct pollfd *polled, size_t count, int milliseconds);
bool socket_await(TimedSocket peer, short events);
bool socket_read(TimedSocket peer, void *bytes, size_t length);
/* Adds one line with its end. Fails with EMSGSIZE past `limit`, and with EPROTO at a NUL. */
bool socket_read_line(TimedSocket peer, Buffer *text, size_t limit);
/* Discards the CRs and LFs that come next. False if no other byte, and no end, is there yet. */
bool socket_skip_line_ends(int fd);
/* Reads the lines of an HTTP head, up to the empty one. Empty lines before it are discarded. */
bool socket_read_head(TimedSocket peer, Buffer *text, size_t limit);
bool socket_write(TimedSocket peer, const void *bytes, size_t length);
bool socket_write_text(TimedSocket peer, const char *text);
/* Ends our side, and reads on: closing with bytes unread would reset, and lose what was sent. */
void socket_linger(TimedSocket peer);

/* Sets a socket up for relaying: not blocking, and without Nagle's delay. */
void socket_prepare(int fd);
/* Whether the peer has closed its side, even behind bytes that are unread. */
bool socket_has_ended(int fd);
/* Whether the peer has closed its side, and every byte has been read. */
bool socket_is_at_end(int fd);
/* Breaks the connection once the peer has taken nothing for so long, if the system can do so. */
void socket_set_send_timeout(int fd, int milliseconds);
/* Makes closing it a reset, so that the peer does not take a broken stream for a whole one. */
void socket_reset_on_close(int fd);

SocketAddress socket_address(const Address *address, uint16_t port);
/* Binds and listens, or for a datagram socket only binds. Closes it and gives -1 on failure. */
int socket_listen(int fd, const Address *address, uint16_t port);
