#include "wrapper/gate/route.h"

#include "banner/catalogue.h"
#include "base/process.h"
#include "wrapper/gate/dial.h"
#include "wrapper/ipc/gate_channel.h"

enum {
    CLIENT_CHECK_MILLISECONDS = 200
};

static UpstreamProxies upstream;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the next two */
static Filter filter;
static List looked_up; /* allowed names whose first lookup no connection has followed yet */

void route_free(Route *route)
{
    free(route->failure);
}

bool route_read_upstream(const List *environment)
{
    AUTO(error_free) Error shown_by_supervisor = {0};
    return upstream_proxies_read(environment, &upstream, &shown_by_supervisor);
}

void route_set_filter(Filter new_filter)
{
    pthread_mutex_lock(&lock);
    filter_free(&filter);
    filter = new_filter;
    pthread_mutex_unlock(&lock);
    connections_break_denied(&filter);
}

const Filter *route_filter(void)
{
    return &filter;
}

/* The caller also gets the end that was sent, since macOS needs it kept open (ipc/message.h). */
static pthread_mutex_t channel_lock = PTHREAD_MUTEX_INITIALIZER;

static int report(const Target *target, HostOutcome outcome, int *sent)
{
    autofree char *text = target_format(target);
    int ends[2];
    if (!socket_pair_open(ends))
        return -1;
    pthread_mutex_lock(&channel_lock);
    message_send_whole(GATE_CHANNEL, &(Message){FROM_GATE_REFUSED, (int)outcome, text, ends[1]});
    pthread_mutex_unlock(&channel_lock);
    *sent = ends[1];
    return ends[0];
}

int route_report(const Target *target, HostOutcome outcome)
{
    autoclose int sent = -1;
    return report(target, outcome, &sent);
}

void route_report_lookup(const Target *target, HostOutcome outcome)
{
    pthread_mutex_lock(&lock);
    if (outcome == HOST_ALLOWED)
        list_add(&looked_up, target->name);
    pthread_mutex_unlock(&lock);
    close_descriptor(&(int){route_report(target, outcome)});
}

/* Even a certain refusal waits, so that the supervisor's message precedes the program's error. */
static Answer ask_supervisor(const Connection *connection, HostOutcome outcome)
{
    autoclose int sent = -1;
    autoclose int fd = report(&connection->target, outcome, &sent);
    char answer = ANSWER_NO;
    while (fd >= 0 && poll(&(struct pollfd){fd, POLLIN, 0}, 1, CLIENT_CHECK_MILLISECONDS) <= 0)
        if (connection_client_has_left(connection))
            return ANSWER_NO;
    return read(fd, &answer, 1) == 1 ? (Answer)answer : ANSWER_NO;
}

static Route decide(const Target *target)
{
    pthread_mutex_lock(&lock);
    const HostVerdict verdict = filter_decide(&filter, target);
    const bool by_wildcard = verdict.rule != NULL && verdict.rule->target.wildcard;
    const bool by_any = by_wildcard && target_is_any(&verdict.rule->target);
    pthread_mutex_unlock(&lock);
    return (Route){verdict.outcome, by_wildcard, .by_any = by_any};
}

static HostOutcome keep_allowed(Addresses *addresses, uint16_t port, bool by_wildcard)
{
    pthread_mutex_lock(&lock);
    const HostOutcome outcome = addresses_filter(addresses, &filter, port, by_wildcard);
    pthread_mutex_unlock(&lock);
    return outcome;
}

/* A name that only an upstream proxy can look up has no address to refuse. */
static HostOutcome judge_addresses(const Target *target, bool by_wildcard)
{
    Addresses addresses = lookup(target);
    return keep_allowed(&addresses, target->port, by_wildcard);
}

static bool judge(const Connection *connection, Route *route)
{
    const Target *target = &connection->target;
    *route = decide(target);
    pthread_mutex_lock(&lock);
    const bool follows_lookup = list_has(&looked_up, target->name);
    list_remove(&looked_up, target->name);
    pthread_mutex_unlock(&lock);
    if (route->outcome == HOST_ALLOWED && follows_lookup)
        close_descriptor(&(int){route_report(target, HOST_ALLOWED)});
    if (route->outcome == HOST_ALLOWED)
        return true;

    const Answer answer = ask_supervisor(connection, route->outcome);
    if (route->outcome != HOST_UNLISTED || answer == ANSWER_NO)
        return false;
    *route = (Route){HOST_ALLOWED, .by_wildcard = answer == ANSWER_WILDCARD};
    return true;
}

static bool give_up(Route *route, const Target *target, const char *cause)
{
    autofree char *name = target_format(target);
    route->failure = route->proxy ? xasprintf(_("cannot go through the proxy %s: %s"), name, cause)
                                  : xasprintf(_("cannot reach %s: %s"), name, cause);
    return false;
}

static bool connect_server(Connection *connection, bool tunnel, Route *route)
{
    const Target *next = route->proxy ? &route->proxy->target : &connection->target;
    Addresses addresses = lookup(next);
    if (addresses.count == 0)
        return give_up(route, next, _("its name was not found"));
    if (route->proxy == NULL)
        route->outcome = keep_allowed(&addresses, next->port, route->by_wildcard);
    else if (route->by_any)
        route->outcome = judge_addresses(&connection->target, true);
    if (route->outcome != HOST_ALLOWED) {
        ask_supervisor(connection, route->outcome);
        return false;
    }

    const int fd = dial(&addresses, next->port, machine_socket, connection->client);
    if (fd < 0)
        return give_up(route, next, translate_errno(errno));
    connection_set_server(connection, fd);
    /* The host may have been revoked while the gate was connecting to it. */
    if (decide(&connection->target).outcome == HOST_DENIED)
        shutdown(fd, SHUT_RDWR);
    if (!tunnel || route->proxy == NULL)
        return true;

    autobuffer answer = {0};
    if (!dial_request(fd, route->proxy, "CONNECT", &connection->target, connection->client,
                      &answer))
        return give_up(route, next, translate_errno(errno));
    const unsigned status = response_status(answer.data);
    autofree char *cause = xasprintf(_("it answers with status %u"), status);
    return status / 100 == 2 || give_up(route, next, cause);
}

bool route_open(Connection *connection, const Target *target, bool tunnel, Route *route)
{
    const bool reusable =
        !tunnel && connection->server >= 0 && target_includes(&connection->target, target);
    connection_set_target(connection, target);
    if (!judge(connection, route))
        return false;
    route->proxy = upstream_proxy_choose(&upstream, target, tunnel);
    return reusable || connect_server(connection, tunnel, route);
}

HostOutcome route_verdict(const Target *target)
{
    const Route route = decide(target);
    if (route.outcome != HOST_ALLOWED ||
        (!route.by_any && upstream_proxy_choose(&upstream, target, true) != NULL))
        return route.outcome;
    return judge_addresses(target, route.by_wildcard);
}

void route_report_server(uint16_t port)
{
    pthread_mutex_lock(&channel_lock);
    message_send(GATE_CHANNEL, FROM_GATE_SERVER, port);
    pthread_mutex_unlock(&channel_lock);
}

void route_report_fault(const Target *target, SecretFault fault)
{
    static List reported[SECRET_FAULT_COUNT];
    autofree char *text = target_format(target);
    pthread_mutex_lock(&channel_lock);
    if (list_add_new(&reported[fault], text))
        message_send_whole(GATE_CHANNEL, &(Message){FROM_GATE_FAULT, (int)fault, text, -1});
    pthread_mutex_unlock(&channel_lock);
}
