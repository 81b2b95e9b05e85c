#include "wrapper/gate/intercept.h"

#include "base/process.h"
#include "wrapper/gate/flow.h"
#include "wrapper/gate/rewriter.h"
#include "wrapper/gate/route.h"
#include "wrapper/gate/tls.h"

enum {
    BATCH_BYTES = 128 << 10
};

static Credentials credentials;
static List roots;
static SSL_CTX *toward_clients;
static SSL_CTX *toward_servers;

bool intercept_add_key(const char *text)
{
    return credentials_add(&credentials, text);
}

void intercept_add_root(const char *certificate)
{
    list_add(&roots, certificate);
}

static void read_roots(void)
{
    toward_servers = tls_context_for_client(&roots);
    list_free(&roots);
}

static void *await_roots(void *unused)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)unused;
    pthread_once(&once, read_roots);
    return toward_servers;
}

char *intercept_prepare(void)
{
    HostRules hosts = {0};
    EACH(credential, &credentials) {
        Target host = credential->host;
        host.port = 0;
        host_rules_add(&hosts, &host, (Origin){0});
    }
    char *authority = NULL;
    toward_clients = tls_context_for_server(&hosts, &authority);
    free(hosts.items);
    /* Parsing a system's roots takes longer than a whole start, so that does not wait for it. */
    pthread_t thread;
    if (thread_start(&thread, await_roots, NULL))
        pthread_detach(thread);
    return authority;
}

/* A side is read only once the other has taken all, and a request that must wait is left unread. */
static bool fill(Tls *source, Stream *stream)
{
    return stream->out.length == 0 && (stream->stage != STAGE_IDLE || stream->in.length == 0) &&
           tls_read(source, &stream->in, BATCH_BYTES);
}

/* False if the client is gone. A socket that nothing waits for may have ended long ago. */
static bool await_either(const Tls *client, const Tls *server)
{
    struct pollfd polled[] = {{client->fd, client->wanted, 0},
                              {server->wanted != 0 ? server->fd : -1, server->wanted, 0}};
    socket_poll(polled, COUNT(polled), -1);
    return client->wanted != 0 || polled[0].revents == 0;
}

/* Says whether the client has got all that the server has sent. */
static bool relay(Connection *connection, Rewriter *rewriter, Tls *client, Tls *server)
{
    Stream *request = &rewriter->request;
    Stream *response = &rewriter->response;
    for (;;) {
        client->wanted = server->wanted = 0;
        const bool has_sent = !rewriter->is_over && fill(client, request);
        const bool has_answered = !rewriter->is_over && fill(server, response);
        rewriter_run(rewriter);
        if (server->state != TLS_OPEN)
            rewriter_end(rewriter);
        if (rewriter->fault != SECRET_FINE)
            route_report_fault(&connection->target, rewriter->fault);
        rewriter->fault = SECRET_FINE;

        const size_t unsent = request->out.length + response->out.length;
        /* A server that takes no more may still have answered. */
        if (rewriter->is_over || !tls_write(server, &request->out))
            request->out.length = 0;
        if (!tls_write(client, &response->out))
            return false;
        const bool is_mid_request = request->stage != STAGE_IDLE;
        connection->sending =
            request->out.length > 0 || (is_mid_request && client->state == TLS_OPEN);
        if (rewriter->is_over && response->out.length == 0)
            return server->state != TLS_BROKEN || response->body.kind != BODY_UNTIL_END;
        if (client->state != TLS_OPEN && request->out.length + response->out.length == 0 &&
            (is_mid_request || response->stage == STAGE_IDLE))
            return false;
        if (!has_sent && !has_answered && unsent == request->out.length + response->out.length &&
            !await_either(client, server))
            return false;
    }
}

static TimedSocket for_handshake(int fd, int partner)
{
    return (TimedSocket){fd, clock_milliseconds() + HANDSHAKE_MILLISECONDS, partner};
}

typedef struct {
    const Connection *connection;
    Tls *server;
} Verification;

/* Gives NULL unless the server has proved its name. */
static void *verify_server(void *context)
{
    const Verification *verification = context;
    const Connection *connection = verification->connection;
    const Target *target = &connection->target;
    return tls_connect(verification->server, await_roots(NULL),
                       for_handshake(connection->server, connection->client), target->name,
                       target->is_address ? NULL : target->name)
               ? context
               : NULL;
}

static void intercept(Connection *connection, const Credentials *own)
{
    const Target *target = &connection->target;
    autorewriter rewriter = {own, .target = *target};
    autotls client = {0};
    autotls server = {0};
    /* Both handshakes run at once. Nothing is sent to the server before both have succeeded. */
    Verification verification = {connection, &server};
    pthread_t thread;
    if (!thread_start(&thread, verify_server, &verification))
        return;
    const bool accepted =
        tls_accept(&client, toward_clients, for_handshake(connection->client, -1));
    if (!accepted && client.state != TLS_OPEN)
        route_report_fault(target, SECRET_REJECTED);
    void *verified = NULL;
    pthread_join(thread, &verified);
    if (!accepted)
        return;
    const char *asked = tls_server_name(&client);
    if (asked != NULL && !target_is_named(target, asked))
        rewriter_refuse(&rewriter, SECRET_OTHER_HOST);
    else if (verified == NULL)
        rewriter_refuse(&rewriter, SECRET_UNVERIFIED);
    /* Some clients take an answer that precedes their request for a broken connection. */
    while (rewriter.is_over && !tls_read(&client, &rewriter.request.in, BATCH_BYTES) &&
           socket_await(for_handshake(client.fd, -1), POLLIN))
        continue;
    if (relay(connection, &rewriter, &client, &server))
        tls_end(&client);
    connection->sending = false;
    socket_linger((TimedSocket){client.fd, clock_milliseconds() + LINGER_MILLISECONDS, -1});
}

/* In TLS the client speaks first. */
static bool begins_tls(const Connection *connection)
{
    struct pollfd polled[] = {{connection->client, POLLIN, 0}, {connection->server, POLLIN, 0}};
    uint8_t first;
    while (poll(polled, COUNT(polled), -1) <= 0)
        continue;
    return recv(connection->client, &first, 1, MSG_PEEK) == 1 && first == SSL3_RT_HANDSHAKE;
}

void intercept_or_tunnel(Connection *connection)
{
    const Credentials own = credentials_for(&credentials, &connection->target);
    if (own.count > 0 && begins_tls(connection))
        intercept(connection, &own);
    else
        flow_tunnel(connection->client, connection->server, &connection->sending);
    free(own.items);
}
