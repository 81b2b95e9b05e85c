#include "wrapper/gate/resolver.h"

#include <arpa/inet.h>
#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "wrapper/gate/confine.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/listener.h"
#include "wrapper/gate/netns_socket.h"
#include "wrapper/gate/route.h"
#include "wrapper/gate/serve.h"

enum {
    DNS_PORT = 53,
    SECONDS_TO_LIVE = 30,
    MAX_NAMES = 512,
    MAX_WAITING = 64,
    FIRST_ADDRESS = 0x7f400002,
    ADDRESSES = 0x3ffff0,
};

/* Every name listens on these, to explain a refusal. No program inside can bind them anyway. */
static const uint16_t usual_ports[] = {22, 80, 443};
static const struct timeval report_timeout = {1, 0};

typedef struct {
    Target target;
    Address address;
    uint64_t last_use;
    Ports ports;
    Listeners listeners;
} Name;

struct Resolver {
    struct event_base *loop;
    bool asks;
    Target machine; /* the name of this machine */
    struct {
        Name **items;
        size_t count;
    } names;
    size_t listener_count;
    uint64_t uses;
    uint32_t addresses_given;
    size_t waiting; /* refusals that the supervisor has yet to show */
};

typedef struct {
    Resolver *resolver;
    struct evdns_server_request *request;
} Refusal;

/* Forgets the name that was used longest ago, if that was before `newer` was used. */
static bool forget_oldest(Resolver *resolver, const Name *newer)
{
    Name **oldest = NULL;
    EACH(name, &resolver->names)
        if (!(*name)->target.is_address && (*name)->last_use < (oldest ? *oldest : newer)->last_use)
            oldest = name;
    if (oldest == NULL)
        return false;
    resolver->listener_count -= (*oldest)->listeners.count;
    listeners_close(&(*oldest)->listeners);
    free((*oldest)->ports.items);
    free(*oldest);
    *oldest = resolver->names.items[--resolver->names.count];
    return true;
}

static void listen_on(Resolver *resolver, Name *name, uint16_t port)
{
    if (ports_have(&name->ports, port))
        return;
    while (resolver->listener_count >= listeners_max_for_names())
        if (!forget_oldest(resolver, name))
            return;
    Target target = name->target;
    target.port = port;
    if (!listeners_add(&name->listeners, netns_listen(SOCK_STREAM, &name->address, port),
                       serve_direct, target))
        return;
    ports_add(&name->ports, port);
    resolver->listener_count++;
}

static void open_ports(Resolver *resolver, Name *name)
{
    const Filter *filter = route_filter();
    const bool unlisted = filter_decide_name(filter, &name->target) != HOST_ALLOWED;
    for (size_t i = 0; i < COUNT(usual_ports); i++)
        listen_on(resolver, name, usual_ports[i]);
    EACH(rule, &filter->allow)
        if (rule->target.port != 0 && (target_includes_name(&rule->target, &name->target) ||
                                       (unlisted && !name->target.is_address)))
            listen_on(resolver, name, rule->target.port);
}

static Name *find_name(const Resolver *resolver, const char *text)
{
    EACH(name, &resolver->names)
        if (text_equal((*name)->target.name, text))
            return *name;
    return NULL;
}

/* A forgotten name's address is not given again, so a client that kept it reaches no other host. */
static const Name *use_name(Resolver *resolver, const Target *target)
{
    Name *name = find_name(resolver, target->name);
    if (name == NULL) {
        const uint32_t number = htonl(FIRST_ADDRESS + resolver->addresses_given++ % ADDRESSES);
        name = NEW(Name, *target, target->is_address ? target->address : address_from_ipv4(&number),
                   .listeners = {resolver->loop, .in_netns = true});
        PUSH(&resolver->names, name);
        if (target->is_address)
            confine_add_address(&target->address);
    }
    name->last_use = ++resolver->uses;
    if (resolver->names.count > MAX_NAMES)
        forget_oldest(resolver, name);
    open_ports(resolver, name);
    return name;
}

static void finish_refusal(evutil_socket_t answer, short what, void *context)
{
    (void)what;
    autofree Refusal *refusal = context;
    close(answer);
    refusal->resolver->waiting--;
    evdns_server_request_respond(refusal->request, DNS_ERR_NOTEXIST);
}

static void refuse(Resolver *resolver, struct evdns_server_request *request, const Target *target,
                   HostOutcome outcome)
{
    const int answer = resolver->waiting < MAX_WAITING ? route_report(target, outcome) : -1;
    if (answer < 0) {
        evdns_server_request_respond(request, DNS_ERR_NOTEXIST);
        return;
    }
    resolver->waiting++;
    event_base_once(resolver->loop, answer, EV_READ, finish_refusal,
                    NEW(Refusal, resolver, request), &report_timeout);
}

static void on_question(struct evdns_server_request *request, void *context)
{
    Resolver *resolver = context;
    const struct evdns_server_question *question =
        request->nquestions == 1 ? request->questions[0] : NULL;
    Target target;
    if (question == NULL || !target_from_name(question->name, 0, &target) || target.is_address ||
        question->type == EVDNS_TYPE_PTR) {
        evdns_server_request_respond(request, DNS_ERR_NOTEXIST);
        return;
    }

    const HostOutcome outcome = filter_decide_name(route_filter(), &target);
    const bool exists = outcome == HOST_ALLOWED || (outcome == HOST_UNLISTED && resolver->asks);
    if (outcome == HOST_LOCAL || ((outcome != HOST_ALLOWED || filter_allows_any(route_filter())) &&
                                  text_equal(target.name, resolver->machine.name))) {
        /* This is no refusal: the C library goes on to find these names in the hosts file. */
        evdns_server_request_respond(request, DNS_ERR_NOTEXIST);
    } else if (question->type != EVDNS_TYPE_A) {
        evdns_server_request_respond(request, exists ? DNS_ERR_NONE : DNS_ERR_NOTEXIST);
    } else if (exists) {
        /* A connection to a port without a listener is never seen, so the lookup is reported. */
        if (outcome != HOST_ALLOWED ||
            (resolver->addresses_given < MAX_NAMES && find_name(resolver, target.name) == NULL))
            route_report_lookup(&target, outcome);
        evdns_server_request_add_a_reply(request, question->name, 1,
                                         address_ipv4(&use_name(resolver, &target)->address),
                                         SECONDS_TO_LIVE);
        evdns_server_request_respond(request, DNS_ERR_NONE);
    } else {
        refuse(resolver, request, &target, outcome);
    }
}

Resolver *resolver_new(struct event_base *loop, bool asks)
{
    const int fd = netns_listen(SOCK_DGRAM, loopback_addresses().items, DNS_PORT);
    if (fd < 0)
        return NULL;
    Resolver *resolver = NEW(Resolver, loop, .asks = asks);
    struct utsname system;
    if (uname(&system) == 0)
        target_from_name(system.nodename, 0, &resolver->machine);
    /* AI_ADDRCONFIG takes IPv4 to be off if 127.0.0.1 is the only address, so add RFC 7600's dummy.
     */
    const Address dummy = address_from_ipv4((uint8_t[]){192, 0, 0, 8});
    confine_add_address(&dummy);
    evdns_add_server_port_with_base(loop, fd, 0, on_question, resolver);
    resolver_update(resolver);
    return resolver;
}

void resolver_update(Resolver *resolver)
{
    /* A program connects to an address without a lookup, so its listener must exist beforehand. */
    EACH(rule, &route_filter()->allow)
        if (rule->target.is_address)
            use_name(resolver, &rule->target);
    /* Opening a port may forget another name, so the list is copied. */
    autolist names = {0};
    EACH(name, &resolver->names)
        list_add(&names, (*name)->target.name);
    EACH(text, &names) {
        Name *name = find_name(resolver, *text);
        if (name != NULL)
            open_ports(resolver, name);
    }
}
