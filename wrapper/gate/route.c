#include "wrapper/gate/route.h"

#include <pthread.h>

#include "banner/catalogue.h"
#include "base/process.h"
#include "wrapper/gate/connection.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/gate.h"
#include "wrapper/gate/socket.h"
#include "wrapper/ipc/gate_channel.h"

enum {
    GIVE_UP_CHECK_MILLISECONDS = 200
};

void route_free(Route *route)
{
    free(route->failure);
}

/* Gives both ends of the socket; see protocol.h for why. */
static int report(const Target *target, HostOutcome outcome, int *sent)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    autofree char *text = target_format(target);
    int ends[2];
    if (!socket_pair_open(ends))
        return -1;
    pthread_mutex_lock(&lock);
    message_send_whole(GATE_CHANNEL, &(Message){FROM_GATE_REFUSED, (int)outcome, text, ends[1]});
    pthread_mutex_unlock(&lock);
    *sent = ends[1];
    return ends[0];
}

int route_report(const Target *target, HostOutcome outcome)
{
    autoclose int sent = -1;
    return report(target, outcome, &sent);
}

/* The refusal waits for the supervisor, so that its line comes before the program's own error. */
static Answer await_answer(const Connection *connection, HostOutcome outcome)
{
    autoclose int sent = -1;
    autoclose int line = report(&connection->target, outcome, &sent);
    char answer = ANSWER_NO;
    while (line >= 0 && poll(&(struct pollfd){line, POLLIN, 0}, 1, GIVE_UP_CHECK_MILLISECONDS) <= 0)
        if (socket_has_ended(connection->client))
            return ANSWER_NO;
    return read(line, &answer, 1) == 1 ? (Answer)answer : ANSWER_NO;
}

bool route_judge(Connection *connection, const Target *target, Route *route)
{
    Gate *gate = connection->gate;
    pthread_mutex_lock(&gate->lock);
    const HostVerdict verdict = filter_decide(&gate->filter, target);
    *route = (Route){verdict.outcome,
                     .by_wildcard = verdict.rule != NULL && verdict.rule->target.wildcard};
    connection->target = *target;
    const bool follows_lookup = list_has(&gate->looked_up, target->name);
    list_remove(&gate->looked_up, target->name);
    pthread_mutex_unlock(&gate->lock);
    if (route->outcome == HOST_ALLOWED && follows_lookup)
        close_descriptor(&(int){route_report(target, HOST_ALLOWED)});
    if (route->outcome == HOST_ALLOWED)
        return true;

    const Answer answer = await_answer(connection, route->outcome);
    if (route->outcome != HOST_UNLISTED || answer == ANSWER_NO)
        return false;
    *route = (Route){HOST_ALLOWED, .by_wildcard = answer == ANSWER_WILDCARD};
    return true;
}

static HostOutcome sift(Gate *gate, Addresses *addresses, uint16_t port, bool by_wildcard)
{
    pthread_mutex_lock(&gate->lock);
    const HostOutcome outcome = addresses_filter(addresses, &gate->filter, port, by_wildcard);
    pthread_mutex_unlock(&gate->lock);
    return outcome;
}

static bool give_up(Route *route, const Target *target, const char *cause)
{
    autofree char *name = target_format(target);
    route->failure = route->proxy ? xasprintf(_("cannot go through the proxy %s: %s"), name, cause)
                                  : xasprintf(_("cannot reach %s: %s"), name, cause);
    return false;
}

static bool open_tunnel(const Connection *connection, Route *route)
{
    autohead answer = {0};
    if (!dial_request(connection->server, route->proxy, "CONNECT", &connection->target, &answer))
        return give_up(route, &route->proxy->target, translate_errno(errno));
    if (response_status(&answer) / 100 == 2)
        return true;
    autofree char *cause = xasprintf(_("it answers with status %u"), response_status(&answer));
    return give_up(route, &route->proxy->target, cause);
}

bool route_dial(Connection *connection, bool tunnel, Route *route)
{
    Gate *gate = connection->gate;
    route->proxy = upstream_proxy_choose(&gate->upstream, &connection->target, tunnel);
    const Target *next = route->proxy ? &route->proxy->target : &connection->target;
    Addresses addresses = lookup(next);
    if (addresses.count == 0)
        return give_up(route, next, _("its name was not found"));
    if (route->proxy == NULL &&
        (route->outcome = sift(gate, &addresses, next->port, route->by_wildcard)) != HOST_ALLOWED) {
        await_answer(connection, route->outcome);
        return false;
    }

    const int fd = dial(&addresses, next->port, machine_socket, connection->client);
    if (fd < 0)
        return give_up(route, next, translate_errno(errno));
    connection_set_server(connection, fd);
    return !tunnel || route->proxy == NULL || open_tunnel(connection, route);
}

HostOutcome route_foresee(Gate *gate, const Target *target)
{
    pthread_mutex_lock(&gate->lock);
    const HostVerdict verdict = filter_decide(&gate->filter, target);
    const bool by_wildcard = verdict.rule != NULL && verdict.rule->target.wildcard;
    pthread_mutex_unlock(&gate->lock);
    if (verdict.outcome != HOST_ALLOWED ||
        upstream_proxy_choose(&gate->upstream, target, true) != NULL)
        return verdict.outcome;
    Addresses addresses = lookup(target);
    return sift(gate, &addresses, target->port, by_wildcard);
}
