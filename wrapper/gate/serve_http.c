/*
 * The HTTP proxy. It frames every message, so that each request on a connection gets its
 * verdict.
 */
#include "wrapper/gate/serve.h"

#include <inttypes.h>
#include <pthread.h>
#include <strings.h>
#include <sys/socket.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/gate/connection.h"
#include "wrapper/gate/flow.h"
#include "wrapper/gate/gate.h"
#include "wrapper/gate/socket.h"

enum {
    MAX_CHUNK_LINE_BYTES = 4096,
    LINGER_MILLISECONDS = 1000
};

typedef struct {
    Connection *connection;
    Body body;
    atomic_bool whole;
} Upload;

/* Ends the connection. Closing it with a request unread would reset it, and lose the answer. */
static void answer(const Connection *connection, const char *status, const char *field,
                   const char *text)
{
    const TimedSocket client = {connection->client, clock_milliseconds() + LINGER_MILLISECONDS, -1};
    autofree char *response =
        xasprintf("HTTP/1.1 %s\r\n%sContent-Type: text/plain; charset=utf-8\r\n"
                  "Content-Length: %zu\r\nConnection: close\r\n\r\nscopeshelf: %s\n",
                  status, field, strlen("scopeshelf: \n") + strlen(text), text);
    char unread[1024];
    if (socket_write_text(client, response) && shutdown(client.fd, SHUT_WR) == 0)
        while (clock_milliseconds() < client.deadline && socket_read(client, unread, sizeof unread))
            continue;
}

void serve_refusal(const Connection *connection, const Route *route)
{
    if (route->outcome == HOST_ALLOWED) {
        answer(connection, "502 Bad Gateway", "", route->failure);
        return;
    }
    const Target rule = target_as_rule(&connection->target);
    autofree char *name = target_format(&rule);
    autofree char *blocked = xasprintf(_("network blocked: %s"), name);
    autofree char *hint = filter_explain(route->outcome, &connection->target);
    autofree char *text = xasprintf("%s\n%s", blocked, hint);
    answer(connection, "403 Blocked by scopeshelf", "", text);
}

static bool copy_chunk(TimedSocket from, TimedSocket to, uint64_t *size)
{
    autobuffer line = {0};
    if (!socket_read_line(from, &line, MAX_CHUNK_LINE_BYTES) || !chunk_size(line.data, size))
        return false;
    char end[2];
    autofree char *start = xasprintf("%" PRIx64 "\r\n", *size);
    return socket_write_text(to, start) &&
           (*size == 0 ||
            (flow_copy(from.fd, to.fd, *size) && socket_read(from, end, sizeof end) &&
             memcmp(end, "\r\n", sizeof end) == 0 && socket_write(to, end, sizeof end)));
}

/*
 * Sizes are written anew, and the sandbox's trailers dropped: a lenient proxy could
 * misread them.
 */
static bool copy_body(int source, int destination, Body body, bool with_trailers)
{
    if (body.kind != BODY_CHUNKED)
        return flow_copy(source, destination,
                         body.kind == BODY_COUNTED ? body.length : FLOW_UNTIL_END);

    const TimedSocket from = {source, NO_DEADLINE, destination};
    const TimedSocket to = {destination, NO_DEADLINE, -1};
    for (uint64_t size = 1; size > 0;)
        if (!copy_chunk(from, to, &size))
            return false;
    autobuffer trailers = {0};
    for (size_t start = 0; socket_read_line(from, &trailers, HTTP_MAX_HEAD_BYTES);
         start = trailers.length)
        if (text_equal(trailers.data + start, "\r\n"))
            return socket_write_text(to, trailers.data + (with_trailers ? 0 : start));
    return false;
}

static void *upload(void *context)
{
    Upload *self = context;
    Connection *connection = self->connection;
    self->whole = copy_body(connection->client, connection->server, self->body, false);
    if (!self->whole)
        shutdown(connection->server, SHUT_WR);
    connection->sending = false;
    return NULL;
}

/* The target in the request line is the one that was judged, so the Machine field must agree. */
static char *rewrite(Head *request, const Target *target, const char *path, const Proxy *proxy)
{
    Target shown = *target;
    shown.port = shown.port == 80 ? 0 : shown.port;
    autofree char *host = target_format(&shown);
    char *line = xasprintf("%s%s%s%s", proxy ? "http://" : "", proxy ? host : "",
                           *path == '/' ? "" : "/", path);
    free(request->second);
    request->second = line;

    /* With Max-Forwards, a proxy can be made to send a request back, password and all. */
    static const char *const dropped[] = {"Host", "Proxy-Authorization", "Proxy-Connection",
                                          "Max-Forwards"};
    for (size_t i = 0; i < COUNT(dropped); i++)
        head_drop(request, dropped[i]);
    autolist others = request->fields;
    request->fields = (List){0};
    list_take(&request->fields, xasprintf("Host: %s", host));
    list_extend(&request->fields, &others);
    if (proxy != NULL && proxy->credentials != NULL)
        list_take(&request->fields, xasprintf("Proxy-Authorization: %s", proxy->credentials));
    return head_format(request);
}

/* A proxy's own pages may quote the request, with its password. */
static bool is_for_the_gate(const Head *response, const Proxy *proxy)
{
    return proxy != NULL &&
           (response_status(response) == 407 ||
            (proxy->credentials != NULL && head_field(response, "X-Squid-Error") != NULL));
}

/* Passes the answer on. Gives its status if the connection can go on, otherwise 0. */
static unsigned relay_response(Connection *connection, const Head *request, const Proxy *proxy)
{
    for (;;) {
        autohead response = {0};
        const bool valid = socket_read_head(
            (TimedSocket){connection->server, NO_DEADLINE, connection->client}, &response);
        const unsigned status = valid ? response_status(&response) : 0;
        /* Closed without an answer, a connection tells the client that it may try again. */
        if (!valid && errno == ECONNRESET)
            return 0;
        if (status == 0 || is_for_the_gate(&response, proxy)) {
            autofree char *refusal =
                xasprintf(_("the proxy outside answers with status %u"), status);
            answer(connection, "502 Bad Gateway", "",
                   status == 0 ? _("the server sent no valid answer") : refusal);
            return 0;
        }
        autofree char *text = head_format(&response);
        const Body body = response_body(&response, request->first);
        if (!socket_write_text((TimedSocket){connection->client, NO_DEADLINE, -1}, text) ||
            !copy_body(connection->server, connection->client, body, true)) {
            if (body.kind == BODY_UNTIL_END)
                socket_reset_on_close(connection->client);
            return 0;
        }
        if (status >= 200 || status == 101)
            return body.kind == BODY_UNTIL_END ? 0 : status;
    }
}

/* A body goes up in a thread of its own, since a server may answer before or during it. */
static bool exchange(Connection *connection, const Head *request, Body body, const Proxy *proxy)
{
    Upload sender = {connection, body, true};
    const bool has_body = body.kind == BODY_CHUNKED || body.length > 0;
    pthread_t thread;
    if (has_body && pthread_create(&thread, NULL, upload, &sender) != 0)
        return false;
    if (!has_body)
        connection->sending = false;
    const unsigned status = relay_response(connection, request, proxy);
    if (has_body && status == 0)
        shutdown(connection->server, SHUT_RDWR);
    if (has_body)
        pthread_join(thread, NULL);
    if (status == 101 && sender.whole && head_field(request, "Upgrade") != NULL)
        flow_tunnel(connection->client, connection->server, &connection->sending);
    return status >= 200 && sender.whole;
}

/* What may become a raw stream gets a tunnel of its own, lest it be a raw stream to a proxy. */
static bool forward(Connection *connection, Head *request, const Target *target, const char *path)
{
    const bool upgrades = head_field(request, "Upgrade") != NULL;
    const bool reusable =
        !upgrades && connection->server >= 0 && target_includes(&connection->target, target);
    const Body body = request_body(request);
    autoroute route = {0};
    if (!route_judge(connection, target, &route) ||
        !(reusable || route_dial(connection, upgrades, &route))) {
        serve_refusal(connection, &route);
        return false;
    }
    const Proxy *proxy =
        upgrades ? NULL : upstream_proxy_choose(&connection->gate->upstream, target, false);
    autofree char *text = rewrite(request, target, path, proxy);
    const bool goes_on =
        socket_write_text((TimedSocket){connection->server, NO_DEADLINE, connection->client},
                          text) &&
        exchange(connection, request, body, proxy);
    if (upgrades)
        connection_set_server(connection, -1);
    return goes_on;
}

static void tunnel(Connection *connection, const Target *target)
{
    autoroute route = {0};
    if (!route_judge(connection, target, &route) || !route_dial(connection, true, &route))
        serve_refusal(connection, &route);
    else if (socket_write_text((TimedSocket){connection->client, NO_DEADLINE, -1},
                               "HTTP/1.1 200 Connected\r\n\r\n"))
        flow_tunnel(connection->client, connection->server, &connection->sending);
}

static void foresee(const Connection *connection, const Target *target)
{
    autofree char *field =
        xasprintf(GATE_VERDICT_FIELD ": %d\r\n", (int)route_foresee(connection->gate, target));
    answer(connection, "200 OK", field, "");
}

/* False if the connection ends with it. */
static bool serve_request(Connection *connection)
{
    autohead request = {0};
    Target target;
    const char *path;
    const bool valid = socket_read_head(
        (TimedSocket){connection->client, clock_milliseconds() + HANDSHAKE_MILLISECONDS, -1},
        &request);
    const bool connects = text_equal(request.first, "CONNECT");
    const bool asks = text_equal(request.first, GATE_VERDICT_METHOD);
    if (!valid && errno == EMSGSIZE)
        answer(connection, "431 Request Header Fields Too Large", "",
               _("a request's head may have 64 KiB and 256 fields"));
    else if (!valid && errno != EPROTO)
        return false;
    else if (valid && !serve_admits(connection->gate, head_field(&request, "Proxy-Authorization")))
        answer(connection, "407 Proxy Authentication Required",
               "Proxy-Authenticate: Basic realm=\"scopeshelf\"\r\n",
               _("this proxy needs the password that is in HTTP_PROXY"));
    else if (!valid || !request_target(&request, connects || asks, &target, &path) ||
             request_body(&request).kind == BODY_INVALID || strcasecmp(request.first, "TRACE") == 0)
        answer(
            connection, "400 Bad Request", "",
            _("this proxy takes well-formed requests for http:// addresses, CONNECT and SOCKS5"));
    else if (connects)
        tunnel(connection, &target);
    else if (asks)
        foresee(connection, &target);
    else
        return forward(connection, &request, &target, path);
    return false;
}

/* When the server ends an idle connection, so does the gate: the client sees what it would have. */
static bool await_request(Connection *connection)
{
    struct pollfd watched[] = {{connection->client, POLLIN, 0}, {connection->server, POLLIN, 0}};
    while (poll(watched, COUNT(watched), -1) <= 0)
        continue;
    if (watched[1].revents != 0)
        connection_set_server(connection, -1);
    connection->sending = watched[0].revents != 0;
    return connection->sending;
}

void serve_http(Connection *connection)
{
    while (serve_request(connection) && await_request(connection))
        continue;
}
