#include "wrapper/gate/tls.h"

#include "wrapper/gate/authority.h"

#define HTTP_1_1 "http/1.1"
/* With both ends on this machine, the fastest cipher is taken. */
#define LOCAL_CIPHERS "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256"

enum {
    READ_AHEAD_BYTES = 128 << 10,
    BATCH_BYTES = 128 << 10,
    WRITE_BUFFER_BYTES = 2 * BATCH_BYTES
};

static SSL_CTX *new_context(void)
{
    SSL_CTX *context = openssl.SSL_CTX_new(openssl.TLS_method());
    if (context == NULL)
        return NULL;
    openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, NULL);
    openssl.SSL_CTX_ctrl(context, SSL_CTRL_MODE,
                         SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER, NULL);
    openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_READ_AHEAD, 1, NULL);
    openssl.SSL_CTX_set_default_read_buffer_len(context, READ_AHEAD_BYTES);
    openssl.SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
    return context;
}

/* `offered` is a list of names, each after its length. */
static int choose_protocol(SSL *session, const unsigned char **chosen, unsigned char *length,
                           const unsigned char *offered, unsigned size, void *context)
{
    (void)session, (void)context;
    for (unsigned at = 0; at < size; at += 1U + offered[at]) {
        *length = offered[at];
        *chosen = offered + at + 1;
        if (*length == strlen(HTTP_1_1) && at + *length < size &&
            memcmp(*chosen, HTTP_1_1, *length) == 0)
            return SSL_TLSEXT_ERR_OK;
    }
    return SSL_TLSEXT_ERR_NOACK;
}

SSL_CTX *tls_context_for_server(const HostRules *hosts, char **authority)
{
    SSL_CTX *context = new_context();
    if (context == NULL || (*authority = authority_certify(context, hosts)) == NULL) {
        openssl.SSL_CTX_free(context);
        return NULL;
    }
    openssl.SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    openssl.SSL_CTX_set_ciphersuites(context, LOCAL_CIPHERS);
    /* A resumed session would bring the server name of an earlier connection. */
    openssl.SSL_CTX_set_num_tickets(context, 0);
    openssl.SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF, NULL);
    return context;
}

SSL_CTX *tls_context_for_client(const List *roots)
{
    SSL_CTX *context = new_context();
    if (context == NULL)
        return NULL;
    openssl.SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    /* As for curl, a root need not have signed itself. */
    openssl.X509_VERIFY_PARAM_set_flags(openssl.SSL_CTX_get0_param(context),
                                        X509_V_FLAG_PARTIAL_CHAIN);
    EACH(root, roots) {
        BIO *text = openssl.BIO_new_mem_buf(*root, -1);
        X509 *certificate = text ? openssl.PEM_read_bio_X509(text, NULL, NULL, NULL) : NULL;
        if (certificate != NULL)
            openssl.X509_STORE_add_cert(openssl.SSL_CTX_get_cert_store(context), certificate);
        openssl.X509_free(certificate);
        openssl.BIO_free(text);
    }
    openssl.ERR_clear_error();
    return context;
}

/* What a call that has given `result`, and has done nothing, says of the connection. */
static TlsState note_failure(Tls *tls, int result)
{
    const int cause = openssl.SSL_get_error(tls->session, result);
    openssl.ERR_clear_error();
    if (cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_WANT_WRITE)
        return cause == SSL_ERROR_ZERO_RETURN ? TLS_ENDED : TLS_BROKEN;
    tls->wanted |= cause == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return TLS_OPEN;
}

/* Without the buffer, each record of 16 KiB would be a call of its own, and wake the peer. */
static bool begin(Tls *tls, SSL_CTX *context, int fd)
{
    *tls = (Tls){context ? openssl.SSL_new(context) : NULL, .fd = fd};
    if (tls->session == NULL || openssl.SSL_set_fd(tls->session, fd) != 1)
        return false;
    BIO *buffer = openssl.BIO_new(openssl.BIO_f_buffer());
    BIO *socket = buffer ? openssl.BIO_new_socket(fd, BIO_NOCLOSE) : NULL;
    openssl.SSL_set0_wbio(tls->session, openssl.BIO_push(buffer, socket));
    return socket != NULL &&
           openssl.BIO_int_ctrl(buffer, BIO_C_SET_BUFF_SIZE, WRITE_BUFFER_BYTES, 1) == 1;
}

/* After a failure, the state is still TLS_OPEN if the peer has only kept silent. */
static bool shake_hands(Tls *tls, TimedSocket peer)
{
    for (int result; (result = openssl.SSL_do_handshake(tls->session)) != 1; tls->wanted = 0)
        if ((tls->state = note_failure(tls, result)) != TLS_OPEN ||
            !socket_await(peer, tls->wanted))
            return false;
    return true;
}

bool tls_accept(Tls *tls, SSL_CTX *context, TimedSocket client)
{
    if (!begin(tls, context, client.fd))
        return false;
    openssl.SSL_set_accept_state(tls->session);
    return shake_hands(tls, client);
}

bool tls_connect(Tls *tls, SSL_CTX *context, TimedSocket server, const char *host,
                 const char *server_name)
{
    autofree char *name = xstrdup(server_name);
    if (!begin(tls, context, server.fd) || openssl.SSL_set1_host(tls->session, host) != 1 ||
        (name != NULL && openssl.SSL_ctrl(tls->session, SSL_CTRL_SET_TLSEXT_HOSTNAME,
                                          TLSEXT_NAMETYPE_host_name, name) != 1))
        return false;
    openssl.SSL_set_connect_state(tls->session);
    return shake_hands(tls, server);
}

const char *tls_server_name(const Tls *tls)
{
    return openssl.SSL_get_servername(tls->session, TLSEXT_NAMETYPE_host_name);
}

bool tls_read(Tls *tls, Buffer *bytes, size_t limit)
{
    char record[SSL3_RT_MAX_PLAIN_LENGTH];
    size_t total = 0;
    if (tls->state != TLS_OPEN)
        return false;
    for (int got; total < limit; total += (size_t)got) {
        if ((got = openssl.SSL_read(tls->session, record, sizeof record)) <= 0) {
            tls->state = note_failure(tls, got);
            break;
        }
        buffer_append(bytes, record, (size_t)got);
    }
    return total > 0 || tls->state != TLS_OPEN;
}

/* A batch always fits into the buffer, so only the flush can have to wait. */
static bool encrypt_batch(Tls *tls, const Buffer *bytes)
{
    const size_t length = MIN(bytes->length, BATCH_BYTES);
    for (int sent; tls->unflushed < length; tls->unflushed += (size_t)sent)
        if ((sent = openssl.SSL_write(tls->session, bytes->data + tls->unflushed,
                                      (int)(length - tls->unflushed))) <= 0)
            return false;
    return true;
}

bool tls_write(Tls *tls, Buffer *bytes)
{
    while (bytes->length > 0) {
        BIO *buffer = openssl.SSL_get_wbio(tls->session);
        if (tls->unflushed == 0 && !encrypt_batch(tls, bytes)) {
            openssl.ERR_clear_error();
            return false;
        }
        if (openssl.BIO_ctrl(buffer, BIO_CTRL_FLUSH, 0, NULL) <= 0) {
            tls->wanted |= POLLOUT;
            return openssl.BIO_test_flags(buffer, BIO_FLAGS_SHOULD_RETRY) != 0;
        }
        buffer_consume(bytes, MIN(tls->unflushed, bytes->length));
        tls->unflushed = 0;
    }
    return true;
}

void tls_end(Tls *tls)
{
    openssl.SSL_shutdown(tls->session);
}

void tls_free(Tls *tls)
{
    if (tls->session != NULL)
        openssl.SSL_free(tls->session);
}
