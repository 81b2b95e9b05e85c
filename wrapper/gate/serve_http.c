#include "wrapper/gate/serve_http.h"

#include <inttypes.h>
#include <pthread.h>
#include <strings.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/gate/flow.h"
#include "wrapper/gate/intercept.h"
#include "wrapper/gate/proxy_endpoint.h"
#include "wrapper/gate/socket.h"

typedef struct {
    Connection *connection;
    Body body;
    atomic_bool whole;
} Upload;

static void answer(const Connection *connection, const char *status, const char *field,
                   const char *text)
{
    const TimedSocket client = {connection->client, clock_milliseconds() + LINGER_MILLISECONDS, -1};
    autofree char *response = response_of_own(status, field, text);
    if (socket_write_text(client, response))
        socket_linger(client);
}

void serve_http_refusal(const Connection *connection, const Route *route)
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

static bool copy_chunk(TimedSocket from, TimedSocket to, bool is_response, uint64_t *size)
{
    const size_t limit = is_response ? HTTP_MAX_RESPONSE_HEAD_BYTES : HTTP_MAX_CHUNK_LINE_BYTES;
    autobuffer line = {0};
    if (!socket_read_line(from, &line, limit) || !chunk_size(line.data, is_response, size))
        return false;
    autobuffer end = {0};
    autofree char *start = xasprintf("%" PRIx64 "\r\n", *size);
    return socket_write_text(to, start) &&
           (*size == 0 ||
            (flow_copy(from.fd, to.fd, *size) && socket_read_line(from, &end, limit) &&
             (is_response || text_equal(end.data, "\r\n")) && socket_write_text(to, "\r\n")));
}

/* A request's trailers are left out, since a lenient proxy could misread them. */
static bool copy_trailers(TimedSocket from, TimedSocket to, bool is_response)
{
    for (;;) {
        autobuffer line = {0};
        if (!socket_read_line(from, &line, HTTP_MAX_HEAD_BYTES))
            return false;
        const int length = (int)strcspn(line.data, "\r\n");
        autofree char *text = xasprintf("%.*s\r\n", length, line.data);
        if ((is_response || length == 0) && !socket_write_text(to, text))
            return false;
        if (length == 0)
            return true;
    }
}

/* Chunks are framed anew, so that the receiver cannot find another end than the gate has. */
static bool copy_body(int source, int destination, Body body, bool is_response)
{
    if (body.kind != BODY_CHUNKED)
        return flow_copy(source, destination,
                         body.kind == BODY_COUNTED ? body.length : FLOW_UNTIL_END);

    const TimedSocket from = {source, NO_DEADLINE, destination};
    const TimedSocket to = {destination, NO_DEADLINE, -1};
    for (uint64_t size = 1; size > 0;)
        if (!copy_chunk(from, to, is_response, &size))
            return false;
    return copy_trailers(from, to, is_response);
}

static void *upload(void *context)
{
    Upload *self = context;
    Connection *connection = self->connection;
    self->whole = copy_body(connection->client, connection->server, self->body, false);
    if (!self->whole)
        shutdown(connection->server, SHUT_WR);
    connection->sending = false;
    connection->awaits_response = true;
    return NULL;
}

/* The target in the request line is the one that was judged, so the Host field must agree. */
static char *rewrite(const Head *request, const Target *target, const char *path,
                     const Proxy *proxy)
{
    Target shown = *target;
    shown.port = shown.port == 80 ? 0 : shown.port;
    autofree char *host = target_format(&shown);
    Buffer text = {0};
    buffer_printf(&text, "%s %s%s%s%s %s\r\nHost: %s\r\n", request->first, proxy ? "http://" : "",
                  proxy ? host : "", *path == '/' ? "" : "/", path, request->third, host);
    /* With Max-Forwards, a proxy can be made to send a request back, password and all. */
    EACH(field, &request->fields)
        if (!field_value(*field, "Host") && !field_value(*field, "Max-Forwards") &&
            !field_value(*field, "Proxy-Authorization") && !field_value(*field, "Proxy-Connection"))
            buffer_printf(&text, "%s\r\n", *field);
    if (proxy != NULL && proxy->credentials != NULL)
        buffer_printf(&text, "Proxy-Authorization: %s\r\n", proxy->credentials);
    buffer_add(&text, "\r\n");
    return buffer_finish(&text);
}

/* An upstream proxy's error pages may quote the request, which holds the proxy's password. */
static bool may_quote_password(const char *head, const Proxy *proxy)
{
    return proxy != NULL &&
           (response_status(head) == 407 ||
            (proxy->credentials != NULL && strcasestr(head, "\nX-Squid-Error") != NULL));
}

/* Passes the answer on. Gives its status if the connection can go on, otherwise 0. */
static unsigned relay_response(Connection *connection, const Head *request, const Proxy *proxy)
{
    const TimedSocket server = {connection->server, NO_DEADLINE, connection->client};
    for (;;) {
        autobuffer head = {0};
        const bool whole = socket_read_head(server, &head, HTTP_MAX_RESPONSE_HEAD_BYTES);
        const bool cut_short = !whole && errno == ECONNRESET;
        /* A client retries when a connection closes without an answer, but not after a 502. */
        if (cut_short && head.length == 0)
            return 0;
        const unsigned status = whole || cut_short ? response_status(head.data) : 0;
        if (status == 0 || may_quote_password(head.data, proxy)) {
            autofree char *refusal =
                xasprintf(_("the proxy outside answers with status %u"), status);
            answer(connection, "502 Bad Gateway", "",
                   status == 0 ? _("the server sent no valid answer") : refusal);
            return 0;
        }
        Body body;
        autofree char *text = response_forward(head.data, request->first, &body);
        if (status == 101 && head_field(request, "Upgrade") == NULL)
            body.kind = BODY_UNTIL_END;
        if (!socket_write_text((TimedSocket){connection->client, NO_DEADLINE, -1}, text) ||
            !copy_body(connection->server, connection->client, body, true)) {
            if (body.kind == BODY_UNTIL_END)
                socket_reset_on_close(connection->client);
            return 0;
        }
        if (status / 100 != 1 || status == 101)
            return body.kind == BODY_UNTIL_END ? 0 : status;
    }
}

/* A body goes up in a thread of its own, since a server may answer before or during it. */
static bool exchange(Connection *connection, const Head *request, const Proxy *proxy)
{
    const Body body = request_body(request);
    Upload sender = {connection, body, true};
    const bool has_body = body.kind == BODY_CHUNKED || body.length > 0;
    pthread_t thread;
    if (has_body && pthread_create(&thread, NULL, upload, &sender) != 0)
        return false;
    if (!has_body) {
        connection->sending = false;
        connection->awaits_response = true;
    }
    const unsigned status = relay_response(connection, request, proxy);
    /* If the client has ended, the rest of its body is at hand and is still delivered. */
    if (has_body && status == 0 && !socket_has_ended(connection->client))
        shutdown(connection->server, SHUT_RDWR);
    if (has_body)
        pthread_join(thread, NULL);
    connection->awaits_response = false;
    if (status == 101 && sender.whole)
        flow_tunnel(connection->client, connection->server, &connection->sending);
    return status >= 200 && sender.whole;
}

/* An upgrade gets a tunnel, or else the client could end up with a raw stream to the proxy. */
static bool forward(Connection *connection, const Head *request, const Target *target,
                    const char *path)
{
    const bool upgrades = head_field(request, "Upgrade") != NULL;
    autoroute route = {0};
    if (!route_open(connection, target, upgrades, &route)) {
        serve_http_refusal(connection, &route);
        return false;
    }
    const Proxy *proxy = upgrades ? NULL : route.proxy;
    autofree char *text = rewrite(request, target, path, proxy);
    const bool goes_on =
        socket_write_text((TimedSocket){connection->server, NO_DEADLINE, connection->client},
                          text) &&
        exchange(connection, request, proxy);
    if (upgrades)
        connection_set_server(connection, -1);
    return goes_on;
}

static void tunnel(Connection *connection, const Target *target)
{
    autoroute route = {0};
    if (!route_open(connection, target, true, &route))
        serve_http_refusal(connection, &route);
    else if (socket_write_text((TimedSocket){connection->client, NO_DEADLINE, -1},
                               "HTTP/1.1 200 Connected\r\n\r\n"))
        intercept_or_tunnel(connection);
}

static void answer_verdict(const Connection *connection, const Target *target)
{
    autofree char *field = xasprintf(GATE_VERDICT_FIELD ": %d\r\n", (int)route_verdict(target));
    answer(connection, "200 OK", field, "");
}

/* Serves one request, and says whether the connection can take another. */
static bool serve_request(Connection *connection, const char *credentials)
{
    autohead request = {0};
    Target target;
    const char *path;
    const TimedSocket client = {connection->client, clock_milliseconds() + HANDSHAKE_MILLISECONDS,
                                -1};
    autobuffer text = {0};
    const bool whole = socket_read_head(client, &text, HTTP_MAX_HEAD_BYTES);
    const int cause = whole ? 0 : errno;
    const bool valid = whole && head_parse(text.data, &request);
    const bool connects = text_equal(request.first, "CONNECT");
    const bool wants_verdict = text_equal(request.first, GATE_VERDICT_METHOD);
    if (cause == EMSGSIZE || request.fields.count > HTTP_MAX_FIELDS)
        answer(connection, "431 Request Header Fields Too Large", "",
               _("a request's head may have 64 KiB and 256 fields"));
    else if (!whole && cause != EPROTO)
        return false;
    else if (valid && !credentials_match(credentials, head_field(&request, "Proxy-Authorization")))
        answer(connection, "407 Proxy Authentication Required",
               "Proxy-Authenticate: Basic realm=\"scopeshelf\"\r\n",
               _("this proxy needs the password that is in HTTP_PROXY"));
    else if (!valid || !request_target(&request, connects || wants_verdict, &target, &path) ||
             request_body(&request).kind == BODY_INVALID || strcasecmp(request.first, "TRACE") == 0)
        answer(
            connection, "400 Bad Request", "",
            _("this proxy takes well-formed requests for http:// addresses, CONNECT and SOCKS5"));
    else if (connects)
        tunnel(connection, &target);
    else if (wants_verdict)
        answer_verdict(connection, &target);
    else
        return forward(connection, &request, &target, path);
    return false;
}

/* When the server closes an idle connection, the gate closes the client's, as if it were direct. */
static bool await_request(Connection *connection)
{
    struct pollfd polled[] = {{connection->client, POLLIN, 0}, {connection->server, POLLIN, 0}};
    do {
        while (poll(polled, COUNT(polled), -1) <= 0)
            continue;
        /* Some clients send a stray CRLF after a body, and it starts no request. */
        connection->sending = polled[0].revents != 0 && socket_skip_line_ends(connection->client);
    } while (!connection->sending && polled[1].revents == 0);
    if (polled[1].revents != 0)
        connection_set_server(connection, -1);
    return connection->sending;
}

void serve_http(Connection *connection, const char *credentials)
{
    while (serve_request(connection, credentials) && await_request(connection))
        continue;
    /* Left unread, a stray CRLF would turn the close into a reset and lose the end of the answer.
     */
    socket_skip_line_ends(connection->client);
}
