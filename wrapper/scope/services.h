/* The services whose variables are so well known that a secret needs no host. */
#pragma once

#include "base/libc.h"

typedef struct {
    const char *variable;
    const char *hosts; /* with spaces between them */
    const char
        *moved_by; /* a variable that may name another instead, as a URL or a host; or NULL */
    const char *git_user; /* with whom git logs in there; or NULL */
    bool is_npm;          /* its host is in the user's .npmrc */
} KnownService;

/* Never NULL: an unknown variable has no hosts. */
const KnownService *service_for(const char *variable);
