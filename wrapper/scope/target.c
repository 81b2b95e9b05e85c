#include "wrapper/scope/target.h"

#include <arpa/inet.h>
#include <idn2.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/library.h"
#include "base/text.h"

enum {
    MAX_LABEL_BYTES = 63,
    MAX_TEXT_BYTES = 1024,
    IPV4_OFFSET = 12
};

#define IPV4(a, b, c, d)                                                                           \
    {                                                                                              \
        {                                                                                          \
            [10] = 0xff, 0xff, a, b, c, d                                                          \
        }                                                                                          \
    }
#define IPV4_BITS(bits) (96 + (bits))

/* The first that matches counts. */
static const struct {
    Address network;
    unsigned bits;
    Reach reach;
} ranges[] = {
    {IPV4(0, 0, 0, 0), IPV4_BITS(8), REACH_LOCAL},
    {IPV4(127, 0, 0, 0), IPV4_BITS(8), REACH_LOCAL},
    {IPV4(169, 254, 0, 0), IPV4_BITS(16), REACH_LOCAL},
    {IPV4(224, 0, 0, 0), IPV4_BITS(3), REACH_LOCAL}, /* multicast and broadcast */
    {{{0}}, 96, REACH_LOCAL},                        /* ::, ::1 and ::a.b.c.d */
    {{{0xfe, 0x80}}, 10, REACH_LOCAL},
    {{{0xff}}, 8, REACH_LOCAL},
    /* Metadata services outside the link-local range, of Alibaba, Azure, Oracle, AWS and others. */
    {IPV4(100, 100, 100, 200), IPV4_BITS(32), REACH_LOCAL},
    {IPV4(168, 63, 129, 16), IPV4_BITS(32), REACH_LOCAL},
    {IPV4(192, 0, 0, 192), IPV4_BITS(32), REACH_LOCAL},
    {{{0xfd, 0x00, 0x0e, 0xc2}}, 32, REACH_LOCAL},
    {{{0xfd, 0x20, 0x00, 0xce}}, 64, REACH_LOCAL},
    {{{0xfd, 0x00, 0x00, 0xc1}}, 64, REACH_LOCAL},
    {{{0xfd, 0x00, 0x00, 0x42}}, 64, REACH_LOCAL},
    {IPV4(10, 0, 0, 0), IPV4_BITS(8), REACH_PRIVATE},
    {IPV4(100, 64, 0, 0), IPV4_BITS(10), REACH_PRIVATE},
    {IPV4(172, 16, 0, 0), IPV4_BITS(12), REACH_PRIVATE},
    {IPV4(192, 0, 0, 0), IPV4_BITS(24), REACH_PRIVATE},
    {IPV4(192, 168, 0, 0), IPV4_BITS(16), REACH_PRIVATE},
    {{{0x00, 0x64, 0xff, 0x9b, 0x00, 0x01}}, 48, REACH_PRIVATE},
    {{{0xfc}}, 7, REACH_PRIVATE},
    {{{0xfe, 0xc0}}, 10, REACH_PRIVATE},
};

/* NAT64 and 6to4 lead to the IPv4 address that they hold. */
static const struct {
    Address network;
    unsigned bits;
} translations[] = {{{{0x00, 0x64, 0xff, 0x9b}}, 96}, {{{0x20, 0x02}}, 16}};

Address address_from_ipv4(const void *four_bytes)
{
    Address address = IPV4(0, 0, 0, 0);
    memcpy(address.bytes + IPV4_OFFSET, four_bytes, 4);
    return address;
}

const uint8_t *address_ipv4(const Address *address)
{
    return address_within(address, &(Address)IPV4(0, 0, 0, 0), IPV4_BITS(0))
               ? address->bytes + IPV4_OFFSET
               : NULL;
}

bool address_within(const Address *address, const Address *network, unsigned bits)
{
    const size_t whole = bits / 8;
    return memcmp(address->bytes, network->bytes, whole) == 0 &&
           (bits % 8 == 0 ||
            (address->bytes[whole] ^ network->bytes[whole]) >> (8 - bits % 8) == 0);
}

Reach address_reach(const Address *address)
{
    for (size_t i = 0; i < COUNT(translations); i++) {
        if (address_within(address, &translations[i].network, translations[i].bits)) {
            const Address inner = address_from_ipv4(address->bytes + translations[i].bits / 8);
            return address_reach(&inner);
        }
    }
    for (size_t i = 0; i < COUNT(ranges); i++)
        if (address_within(address, &ranges[i].network, ranges[i].bits))
            return ranges[i].reach;
    return REACH_PUBLIC;
}

Target target_from_address(Address address, uint16_t port)
{
    Target target = {.port = port, .is_address = true, .address = address};
    const uint8_t *ipv4 = address_ipv4(&address);
    inet_ntop(ipv4 ? AF_INET : AF_INET6, ipv4 ? ipv4 : address.bytes, target.name,
              sizeof target.name);
    return target;
}

static bool read_address(const char *text, Address *address)
{
    uint8_t ipv4[4];
    if (inet_pton(AF_INET, text, ipv4) != 1)
        return strchr(text, '%') == NULL && inet_pton(AF_INET6, text, address->bytes) == 1;
    *address = address_from_ipv4(ipv4);
    /* macOS takes 010.0.0.1, which other programs read as octal. */
    return text_equal(target_from_address(*address, 0).name, text);
}

/* A name whose last label is a number would be an address to getaddrinfo(3). */
static bool is_name(const char *name)
{
    for (;; name++) {
        const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
        if (length == 0 || length > MAX_LABEL_BYTES)
            return false;
        if (name[length] != '.')
            return name[length] == '\0' && strspn(name, "0123456789") < length &&
                   !text_starts(name, "0x");
        name += length;
    }
}

#define IDN_LIBRARY "libidn2.so.0"

bool target_load_library(void)
{
    return LIBRARY_IS_LOADED(IDN_LIBRARY);
}

static char *to_ascii(const char *name)
{
    char *ascii = xstrdup(name);
    bool foreign = false;
    for (char *c = ascii; *c != '\0'; c++) {
        foreign |= (unsigned char)*c >= 0x80;
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    }
    if (!foreign)
        return ascii;
    free(ascii);
    autofree char *valid = text_repair(name);
    const int result = LIBRARY_FUNCTION(IDN_LIBRARY, idn2_to_ascii_8z)(
        valid, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
    return result == IDN2_OK ? ascii : NULL;
}

bool target_from_name(const char *name, uint16_t port, Target *target)
{
    Address address;
    if (read_address(name, &address)) {
        *target = target_from_address(address, port);
        return true;
    }
    autofree char *ascii = strlen(name) <= MAX_TEXT_BYTES ? to_ascii(name) : NULL;
    if (ascii == NULL)
        return false;
    const size_t length = strlen(ascii) - text_ends(ascii, ".");
    *target = (Target){.port = port};
    if (length <= TARGET_MAX_NAME_BYTES)
        memcpy(target->name, ascii, length);
    return is_name(target->name);
}

bool target_parse(const char *text, Target *target)
{
    const bool is_any = *text == '*' && strchr(":", text[1]) != NULL;
    const bool wildcard = is_any || text_starts(text, "*.");
    const bool bracketed = *text == '[';
    const char *start = text + (wildcard && !is_any ? 2 : bracketed);
    const bool bare_ipv6 = !bracketed && strchr(start, ':') != strrchr(start, ':');
    autofree char *name = xstrndup(start, strcspn(start, bracketed ? "]" : bare_ipv6 ? "" : ":"));
    const char *rest = start + strlen(name);
    if (bracketed && (*rest++ != ']' || strchr(name, ':') == NULL))
        return false;

    uint64_t port = 0;
    if (*rest != '\0' && (*rest != ':' || !text_number(rest + 1, UINT16_MAX, &port) || port == 0))
        return false;
    *target = (Target){.port = (uint16_t)port};
    if (is_any ? bare_ipv6 : !target_from_name(name, (uint16_t)port, target))
        return false;
    target->wildcard = wildcard;
    return !wildcard || !target->is_address;
}

char *target_format(const Target *target)
{
    const bool bracketed = strchr(target->name, ':') != NULL;
    autofree char *host = xasprintf("%s%s%s",
                                    target_is_any(target) ? "*"
                                    : target->wildcard    ? "*."
                                    : bracketed           ? "["
                                                          : "",
                                    target->name, bracketed ? "]" : "");
    return target->port != 0 ? xasprintf("%s:%u", host, target->port) : steal(&host);
}

static bool is_web(uint16_t port)
{
    return port == 80 || port == 443;
}

Target target_as_rule(const Target *target)
{
    Target rule = *target;
    rule.port = is_web(rule.port) ? 0 : rule.port;
    return rule;
}

bool target_is_any(const Target *target)
{
    return target->wildcard && *target->name == '\0';
}

bool target_is_named(const Target *target, const char *text)
{
    Target named;
    return target_parse(text, &named) && !named.wildcard && text_equal(named.name, target->name) &&
           (named.port == 0 || named.port == target->port);
}

bool target_includes_name(const Target *outer, const Target *inner)
{
    if (target_is_any(outer))
        return true;
    if (text_equal(outer->name, inner->name))
        return outer->wildcard == inner->wildcard;
    return outer->wildcard && !inner->is_address && text_ends(inner->name, outer->name) &&
           inner->name[strlen(inner->name) - strlen(outer->name) - 1] == '.';
}

bool target_includes(const Target *outer, const Target *inner)
{
    return target_includes_name(outer, inner) &&
           (outer->port == inner->port ||
            (outer->port == 0 && (is_web(inner->port) || target_is_any(outer))));
}
