/* Keys that stay outside. A Scope has their names and hosts, and never a value. No I/O. */
#pragma once

#include "wrapper/scope/filter.h"

enum {
    SECRET_MIN_BYTES = 8,
    SECRET_MAX_BYTES = 8192,
    SECRET_MAX_COUNT = 64,
    SECRET_USUAL_PORT = 443
};

typedef struct {
    const char *name; /* interned */
    HostRules hosts;  /* none is a wildcard; without a port, SECRET_USUAL_PORT is meant */
    Origin origin;
} Secret;

typedef struct {
    Secret *items;
    size_t count;
} Secrets;

/* Why the gate has used no key on a connection, or has ended it. */
typedef enum {
    SECRET_FINE,
    SECRET_REJECTED,
    SECRET_UNVERIFIED,
    SECRET_OTHER_HOST,
    SECRET_BAD_REQUEST,
    SECRET_BAD_RESPONSE,
    SECRET_COMPRESSED,
    SECRET_MISPLACED,
    SECRET_FAULT_COUNT
} SecretFault;

/* NULL if there is none. */
const Secret *secrets_find(const Secrets *secrets, const char *name);
/* Its hosts, with commas between them. The caller frees it. */
char *secret_hosts(const Secret *secret);
void secrets_free(Secrets *secrets);

/* It has the key's length and public prefix, as clients check both. The caller frees it. */
char *secret_placeholder(const char *name, const char *value);
/* One line that names the cause, and the cure if there is one. The caller frees it. */
char *secret_explain(SecretFault fault, const Target *host);
