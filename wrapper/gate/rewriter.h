/*
 * The plain text of one connection to a key's host: HTTP/1.1, and WebSocket after an upgrade.
 * Requests get the key, and replies lose it. A request waits until the one before is answered, and
 * all framing is written anew, so the server finds no request that was not checked. No I/O.
 */
#pragma once

#include "base/buffer.h"
#include "wrapper/gate/credential.h"
#include "wrapper/gate/http.h"
#include "wrapper/scope/secret.h"

typedef enum {
    STAGE_IDLE, /* between two messages */
    STAGE_HEAD,
    STAGE_DATA,
    STAGE_CHUNK_END,
    STAGE_CHUNK_SIZE,
    STAGE_TRAILERS,
    STAGE_UPGRADED,
    STAGE_COUNT
} Stage;

/* The caller adds to `in`, and takes from `out`. */
typedef struct {
    Buffer in;
    Buffer out;
    Stage stage;

    /* Only rewriter.c uses the rest. */
    size_t used; /* of `in` */
    Body body;   /* its length is what is left of the body, or of the chunk */
    Buffer held; /* what may begin a key, or the fragments of a WebSocket message */
    uint8_t opcode;
} Stream;

/* Starts zeroed, but for the first two. */
typedef struct {
    const Credentials *credentials;
    Target target;
    Stream request;
    Stream response;
    bool is_over;      /* nothing more will be added to either `out` */
    SecretFault fault; /* the latest */

    bool is_head; /* these describe the current request */
    bool wants_upgrade;
    bool is_last;
} Rewriter;

#define autorewriter AUTO(rewriter_free) Rewriter

/* Moves all that can be decided from each `in` to its `out`. */
void rewriter_run(Rewriter *rewriter);
/* The server has closed the connection. */
void rewriter_end(Rewriter *rewriter);
/* Ends it, with an answer that says why, unless the server's has begun. */
void rewriter_refuse(Rewriter *rewriter, SecretFault fault);
void rewriter_free(Rewriter *rewriter);
