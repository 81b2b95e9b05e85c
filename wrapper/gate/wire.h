/* Blocking steps on sockets that do not block. Nothing is read beyond what is asked for. */
#pragma once

#include <poll.h>
#include <sys/socket.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "wrapper/gate/http.h"

enum {
    WIRE_FOREVER = -1
};

/* A socket, and how long to wait for it. */
typedef struct {
    int fd;
    int64_t deadline; /* as clock_milliseconds() counts, or WIRE_FOREVER */
    int partner;      /* waiting ends when this one breaks; may be -1 */
} Wire;

typedef struct {
    struct sockaddr_storage storage;
    socklen_t length;
} SocketAddress;

/* poll(2), where a socket with no events is watched for breaking. */
int wire_poll(struct pollfd *watched, size_t count, int milliseconds);
bool wire_await(Wire wire, short events);
bool wire_read(Wire wire, void *bytes, size_t length);
/* Adds one line with its end. False also if `text` would pass `limit`, or hold a NUL. */
bool wire_read_line(Wire wire, Buffer *text, size_t limit);
bool wire_read_head(Wire wire, Head *head);
bool wire_write(Wire wire, const void *bytes, size_t length);
bool wire_write_text(Wire wire, const char *text);

/* Sets a socket up for relaying: not blocking, and without Nagle's delay. */
void wire_prepare(int fd);
/* Whether the peer has closed its side, even behind bytes that are unread. */
bool wire_has_ended(int fd);
/* Makes closing it a reset, so that the peer does not take a broken stream for a whole one. */
void wire_spoil(int fd);

SocketAddress socket_address(const Address *address, uint16_t port);
Address address_of(const struct sockaddr *address);
/* Binds and listens, or for a datagram socket only binds. Closes it and gives -1 on failure. */
int wire_listen(int fd, const Address *address, uint16_t port);
