/* A host, with a port: what a program asks for, or a rule names. One spelling for each. No I/O. */
#pragma once

#include "base/libc.h"

enum {
    TARGET_MAX_NAME_BYTES = 253
};

/* IPv4 is held as ::ffff:a.b.c.d. */
typedef struct {
    uint8_t bytes[16];
} Address;

typedef struct {
    char name[TARGET_MAX_NAME_BYTES + 1]; /* lower-case ASCII without a final dot; or the address */
    uint16_t port;                        /* 0 if none was given */
    bool wildcard;                        /* the names below `name`; if that is empty, every host */
    bool is_address;
    Address address;
} Target;

typedef enum {
    REACH_PUBLIC,
    REACH_PRIVATE,
    REACH_LOCAL, /* this machine, its link, or a cloud's metadata service */
} Reach;

/* "Example.com.", "*.example.com:22", "*", "bücher.example", "[::1]:80". Not "0x7f.1" and its kin.
 */
bool target_parse(const char *text, Target *target);
/* The same for a name or address alone, as a program sends it: no wildcard and no port. */
bool target_from_name(const char *name, uint16_t port, Target *target);
Target target_from_address(Address address, uint16_t port);

/* As it is written in a rule. The caller frees it. */
char *target_format(const Target *target);
/* The rule that a user would write for it: without its port if that is 80 or 443. */
Target target_as_rule(const Target *target);
/* Whether `outer` matches all that `inner` does. No port means 80 and 443, but for "*" all. */
bool target_includes(const Target *outer, const Target *inner);
bool target_includes_name(const Target *outer, const Target *inner);
/* Whether it is "*". */
bool target_is_any(const Target *target);
/* Whether a Host field or a TLS server name means this very target. */
bool target_is_named(const Target *target, const char *text);

Address address_from_ipv4(const void *four_bytes);
/* The last four bytes of an IPv4 address; NULL for IPv6. */
const uint8_t *address_ipv4(const Address *address);
bool address_within(const Address *address, const Address *network, unsigned bits);
Reach address_reach(const Address *address);

/* A name that is not ASCII needs a library, which a confined process could not load. */
bool target_load_library(void);
