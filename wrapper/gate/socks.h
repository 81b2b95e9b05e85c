/* The three messages of a SOCKS5 client (RFC 1928, RFC 1929). No I/O. */
#pragma once

#include "wrapper/scope/target.h"

enum {
    SOCKS_VERSION = 5,
    SOCKS_MAX_MESSAGE_BYTES = 513
};

typedef enum {
    SOCKS_GREETING,
    SOCKS_LOGIN,
    SOCKS_REQUEST
} SocksMessage;

typedef enum {
    SOCKS_NO_LOGIN = 0,
    SOCKS_PASSWORD = 2,
    SOCKS_NO_METHOD = 0xff
} SocksMethod;

typedef enum {
    SOCKS_GRANTED = 0,
    SOCKS_NOT_ALLOWED = 2,
    SOCKS_UNREACHABLE = 4,
    SOCKS_NO_SUCH_COMMAND = 7,
    SOCKS_BAD_ADDRESS = 8,
} SocksReply;

/* How long the message is, as far as its first `length` bytes tell. It is whole once they agree. */
size_t socks_length(SocksMessage message, const uint8_t *bytes, size_t length);

/* These take whole messages. */
SocksMethod socks_choose_method(const uint8_t *greeting, bool needs_password);
/* "user:password". The caller frees it. */
char *socks_credentials(const uint8_t *login);
SocksReply socks_target(const uint8_t *request, Target *target);
