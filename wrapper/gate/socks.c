#include "wrapper/gate/socks.h"

#include "base/alloc.h"

enum {
    CONNECT = 1,
    IPV4 = 1,
    NAME = 3,
    IPV6 = 4,
    ADDRESS_AT = 4,
    PORT_BYTES = 2
};

static size_t address_length(const uint8_t *request)
{
    if (request[3] == NAME)
        return 1U + request[ADDRESS_AT];
    return request[3] == IPV6 ? 16 : 4;
}

size_t socks_length(SocksMessage message, const uint8_t *bytes, size_t length)
{
    if (message == SOCKS_REQUEST)
        return length <= ADDRESS_AT ? ADDRESS_AT + 1
                                    : ADDRESS_AT + address_length(bytes) + PORT_BYTES;
    if (length < 2)
        return 2;
    const size_t first = 2U + bytes[1];
    if (message == SOCKS_GREETING)
        return first;
    return length <= first ? first + 1 : first + 1 + bytes[first];
}

SocksMethod socks_choose_method(const uint8_t *greeting, bool needs_password)
{
    if (!needs_password && memchr(greeting + 2, SOCKS_NO_LOGIN, greeting[1]) != NULL)
        return SOCKS_NO_LOGIN;
    return memchr(greeting + 2, SOCKS_PASSWORD, greeting[1]) ? SOCKS_PASSWORD : SOCKS_NO_METHOD;
}

char *socks_credentials(const uint8_t *login)
{
    const uint8_t *password = login + 2 + login[1];
    return xasprintf("%.*s:%.*s", login[1], login + 2, password[0], password + 1);
}

SocksReply socks_target(const uint8_t *request, Target *target)
{
    const uint8_t *address = request + ADDRESS_AT;
    const uint8_t *end = address + address_length(request);
    const uint16_t port = (uint16_t)(end[0] << 8 | end[1]);
    if (request[0] != SOCKS_VERSION || request[1] != CONNECT)
        return SOCKS_NO_SUCH_COMMAND;

    if (request[3] == NAME) {
        autofree char *name = xstrndup((const char *)address + 1, address[0]);
        if (strlen(name) != address[0] || !target_from_name(name, port, target))
            return SOCKS_BAD_ADDRESS;
    } else if (request[3] == IPV4 || request[3] == IPV6) {
        Address whole = address_from_ipv4(address);
        if (request[3] == IPV6)
            memcpy(whole.bytes, address, sizeof whole.bytes);
        *target = target_from_address(whole, port);
    } else {
        return SOCKS_BAD_ADDRESS;
    }
    return port != 0 ? SOCKS_GRANTED : SOCKS_BAD_ADDRESS;
}
