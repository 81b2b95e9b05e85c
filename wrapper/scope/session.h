/* The read-only folder that scopeshelf provides inside each sandbox. */
#pragma once

#include "base/embedded.h"
#include "wrapper/scope/backend_info.h"

#define SESSION_BINARY "bin/scopeshelf"
#define SESSION_GIT_COMMAND "--git"      /* how bin/git calls SESSION_BINARY */
#define SESSION_URL_COMMAND "--open-url" /* and how bin/xdg-open does */
#define SESSION_SCOPE "scope.json"
#define SESSION_SOCKET_NAME "socket" /* holds the path of the supervisor's socket inside */

/* What a blocked folder shows in place of a file that git tracks there. */
typedef struct {
    const char *path;
    const char *text; /* or the target */
    bool is_link;
} StandIn;

/* Borrows all its strings. */
typedef struct {
    const BackendInfo *backend;
    const char *hostname; /* of the machine */
    const char *nsswitch; /* the text of its /etc/nsswitch.conf; may be NULL */
    const char *binary;   /* the real path of the program that appears as SESSION_BINARY */
    unsigned layer;       /* of changes to read-only folders; see store/private_data.h */
    struct {
        Embedded *items;
        size_t count;
    } files;
    struct {
        StandIn *items;
        size_t count;
    } stand_ins;
} Session;
