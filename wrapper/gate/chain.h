/* The proxy that the user's environment names, for the gate to go through. No I/O. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/target.h"

typedef struct {
    Target target;     /* port 0 if there is none */
    char *credentials; /* for Proxy-Authorization; may be NULL */
    bool patient;      /* wait for its answer however long it takes */
} Proxy;

typedef struct {
    Proxy plain;  /* for HTTP requests */
    Proxy tunnel; /* for all else */
    List exceptions;
} Chain;

#define autochain AUTO(chain_free) Chain

/* "http://user:password@host:port", where all but the host may be left out. */
bool proxy_parse(const char *url, Proxy *proxy);

/* Whether chain_read() looks at this NAME=VALUE. */
bool chain_uses(const char *variable);
/*
 * Reads HTTP_PROXY, HTTPS_PROXY and NO_PROXY, in either case. Each proxy stands in for the
 * other.
 */
bool chain_read(const List *environment, Chain *chain, Error *error);
/* NULL if the target is to be reached directly. */
const Proxy *chain_choose(const Chain *chain, const Target *target, bool tunnel);
void chain_free(Chain *chain);
