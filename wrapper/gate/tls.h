/* TLS on sockets that do not block. openssl_load() must have succeeded. */
#pragma once

#include "wrapper/gate/openssl.h"
#include "wrapper/gate/socket.h"
#include "wrapper/scope/filter.h"

typedef enum {
    TLS_OPEN,
    TLS_ENDED,
    TLS_BROKEN, /* also if it has ended without TLS's own notice of that */
} TlsState;

typedef struct {
    SSL *session;
    int fd;
    TlsState state;   /* of reading */
    size_t unflushed; /* so many of the bytes to write are encrypted, but not all sent */
    short wanted;     /* the events that calls have lacked, since the caller has cleared this */
} Tls;

#define autotls AUTO(tls_free) Tls

/* Both give NULL on failure. Sets *authority to the certificate that clients must trust, as PEM. */
SSL_CTX *tls_context_for_server(const HostRules *hosts, char **authority);
/* Each of `roots` is one certificate as PEM. */
SSL_CTX *tls_context_for_client(const List *roots);

bool tls_accept(Tls *tls, SSL_CTX *context, TimedSocket client);
/* Succeeds only if the server proves to be `host`. `server_name` is sent, and may be NULL. */
bool tls_connect(Tls *tls, SSL_CTX *context, TimedSocket server, const char *host,
                 const char *server_name);
/* What the client has asked for; may be NULL. */
const char *tls_server_name(const Tls *tls);

/* Adds what has arrived, until `bytes` has grown by about `limit`. Says whether anything happened.
 */
bool tls_read(Tls *tls, Buffer *bytes, size_t limit);
/* Removes what it could send from `bytes`. False if the peer is gone. */
bool tls_write(Tls *tls, Buffer *bytes);
/* Tells the peer that all has been sent. */
void tls_end(Tls *tls);
void tls_free(Tls *tls);
