/* A web address that the sandbox wants opened outside. No I/O. */
#pragma once

#include "wrapper/scope/target.h"

enum {
    URL_MAX_BYTES = 4000
};

typedef struct {
    Target host;
    uint16_t callback; /* the first unprivileged port on loopback that it names anywhere, or 0 */
} Url;

/* False unless it is http or https, and a reader and a browser must agree on its host. */
bool url_parse(const char *text, Url *url);
