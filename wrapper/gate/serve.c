#include "wrapper/gate/serve.h"

#include "wrapper/gate/dial.h"
#include "wrapper/gate/flow.h"
#include "wrapper/gate/intercept.h"
#include "wrapper/gate/netns_socket.h"
#include "wrapper/gate/serve_http.h"
#include "wrapper/gate/socks.h"

static char *credentials; /* NULL if only the sandbox can reach the proxy */

void serve_require_login(const char *login)
{
    credentials = basic_credentials(login);
}

static bool read_socks(TimedSocket client, SocksMessage message,
                       uint8_t bytes[SOCKS_MAX_MESSAGE_BYTES])
{
    for (size_t have = 0, want; (want = socks_length(message, bytes, have)) > have; have = want)
        if (!socket_read(client, bytes + have, want - have))
            return false;
    return true;
}

static bool greet_socks(TimedSocket client, uint8_t bytes[SOCKS_MAX_MESSAGE_BYTES])
{
    if (!read_socks(client, SOCKS_GREETING, bytes))
        return false;
    const SocksMethod method = socks_choose_method(bytes, credentials != NULL);
    if (!socket_write(client, (uint8_t[]){SOCKS_VERSION, (uint8_t)method}, 2) ||
        method == SOCKS_NO_METHOD)
        return false;
    if (method == SOCKS_NO_LOGIN)
        return true;
    if (!read_socks(client, SOCKS_LOGIN, bytes))
        return false;
    autofree char *login = socks_credentials(bytes);
    autofree char *given = basic_credentials(login);
    const bool admitted = credentials_match(credentials, given);
    return socket_write(client, (uint8_t[]){1, !admitted}, 2) && admitted;
}

static void serve_socks(Connection *connection, TimedSocket client)
{
    uint8_t bytes[SOCKS_MAX_MESSAGE_BYTES];
    if (!greet_socks(client, bytes) || !read_socks(client, SOCKS_REQUEST, bytes))
        return;
    Target target;
    autoroute route = {0};
    SocksReply reply = socks_target(bytes, &target);
    if (reply == SOCKS_GRANTED && !route_open(connection, &target, true, &route))
        reply = route.outcome == HOST_ALLOWED ? SOCKS_UNREACHABLE : SOCKS_NOT_ALLOWED;
    const uint8_t answer[10] = {SOCKS_VERSION, (uint8_t)reply, 0, 1};
    if (socket_write(client, answer, sizeof answer) && reply == SOCKS_GRANTED)
        intercept_or_tunnel(connection);
}

void serve_proxy(Connection *connection)
{
    const TimedSocket client = {connection->client, clock_milliseconds() + HANDSHAKE_MILLISECONDS,
                                -1};
    uint8_t first;
    if (!socket_await(client, POLLIN) || recv(client.fd, &first, 1, MSG_PEEK) != 1)
        return;
    if (first == SOCKS_VERSION)
        serve_socks(connection, client);
    else
        serve_http(connection, credentials);
}

void serve_direct(Connection *connection)
{
    const Target target = connection->target;
    autoroute route = {0};
    if (route_open(connection, &target, true, &route))
        intercept_or_tunnel(connection);
    else if (target.port == 80)
        serve_http_refusal(connection, &route);
    else
        socket_reset_on_close(connection->client);
}

static bool dial_loopback(Connection *connection, SocketMaker *make)
{
    const Addresses loopback = loopback_addresses();
    connection_set_server(connection,
                          dial(&loopback, connection->target.port, make, connection->client));
    if (connection->server < 0)
        socket_reset_on_close(connection->client);
    return connection->server >= 0;
}

void serve_host_port(Connection *connection)
{
    if (dial_loopback(connection, machine_socket))
        flow_tunnel(connection->client, connection->server, &connection->sending);
}

void serve_published(Connection *connection)
{
    if (dial_loopback(connection, netns_stream_socket))
        flow_tunnel(connection->server, connection->client, &connection->sending);
}
