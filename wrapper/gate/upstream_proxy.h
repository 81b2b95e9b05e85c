/* The proxy that the user's environment names, for the gate to go through. No I/O. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/target.h"

typedef struct {
    Target target;       /* port 0 if there is none */
    char *credentials;   /* for Proxy-Authorization; may be NULL */
    bool has_no_timeout; /* wait for its answer however long it takes */
} Proxy;

typedef struct {
    Proxy plain;  /* for HTTP requests */
    Proxy tunnel; /* for all else */
    List exceptions;
} UpstreamProxies;

#define autoupstream AUTO(upstream_proxies_free) UpstreamProxies

/* "http://user:password@host:port", where all but the host may be left out. */
bool proxy_parse(const char *url, Proxy *proxy);

/* Whether upstream_proxies_read() looks at this NAME=VALUE. */
bool upstream_proxies_use(const char *variable);
/* Reads HTTP_PROXY, HTTPS_PROXY and NO_PROXY, in either case. One proxy alone serves for both. */
bool upstream_proxies_read(const List *environment, UpstreamProxies *upstream, Error *error);
/* NULL if the target is to be reached directly. */
const Proxy *upstream_proxy_choose(const UpstreamProxies *upstream, const Target *target,
                                   bool tunnel);
void upstream_proxies_free(UpstreamProxies *upstream);
/* For an item of NO_PROXY: "*", a domain with all below it, or a range; with a port, only that. */
bool proxy_exception_matches(const char *exception, const Target *target);
