#include "wrapper/gate/gate.h"

#include "banner/catalogue.h"
#include "base/schedule.h"
#include "wrapper/gate/confine.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/intercept.h"
#include "wrapper/gate/listener.h"
#include "wrapper/gate/netns_socket.h"
#include "wrapper/gate/openssl.h"
#include "wrapper/gate/peer.h"
#include "wrapper/gate/proxy_endpoint.h"
#include "wrapper/gate/resolver.h"
#include "wrapper/gate/route.h"
#include "wrapper/gate/serve.h"
#include "wrapper/ipc/gate_channel.h"
#include "wrapper/scope/serial.h"

#include <sys/socket.h>

static const struct timeval last_accept_timeout = {1, 0};

typedef struct {
    struct event_base *loop;
    List environment;
    bool asks; /* the supervisor may ask the user about an unlisted host */
    bool has_netns;
    Resolver *resolver;
    Listeners inside;
    Listeners on_machine;
} Gate;

static bool take_rules(const Gate *gate, const char *text)
{
    autojson *json = cJSON_Parse(text);
    Filter filter = {0};
    if (!filter_from_json(json, &filter))
        return false;
    route_set_filter(filter);
    if (gate->resolver != NULL)
        resolver_update(gate->resolver);
    return true;
}

static void take_listener(Gate *gate, Message *message)
{
    listeners_add(&gate->on_machine, message_take_descriptor(message),
                  message->value ? serve_published : serve_proxy,
                  (Target){.port = (uint16_t)message->value});
}

static bool receive_settings(Gate *gate)
{
    for (;;) {
        automessage message;
        if (!message_receive(GATE_CHANNEL, &message))
            return false;
        switch (message.kind) {
        case TO_GATE_VARIABLE:
            list_take(&gate->environment, steal(&message.text));
            break;
        case TO_GATE_PASSWORD:
            serve_require_login(message.text);
            break;
        case TO_GATE_ASKS:
            gate->asks = message.value != 0;
            break;
        case TO_GATE_RULES:
            if (!take_rules(gate, message.text))
                return false;
            break;
        case TO_GATE_LISTENER:
            take_listener(gate, &message);
            break;
        case TO_GATE_KEY:
            if (!intercept_add_key(message.text))
                return false;
            break;
        case TO_GATE_ROOT:
            intercept_add_root(message.text);
            break;
        case TO_GATE_CERTIFY:
            if ((message.text = intercept_prepare()) == NULL)
                return false;
            message_send_text(GATE_CHANNEL, FROM_GATE_AUTHORITY, message.text);
            break;
        case TO_GATE_NETNS:
            netns_socket_init(message_take_descriptor(&message));
            peer_init_netns();
            gate->has_netns = true;
            break;
        default:
            return message.kind == TO_GATE_START;
        }
    }
}

static bool listen_inside(Gate *gate, const Address *address, uint16_t port, Service *serve)
{
    return listeners_add(&gate->inside, netns_listen(SOCK_STREAM, address, port), serve,
                         (Target){.port = port});
}

/* Opens and closes ports, as the filter has them now. Sets errno. */
static bool update_ports(Gate *gate)
{
    const Filter *filter = route_filter();
    const Addresses loopback = loopback_addresses();
    listeners_keep_only(&gate->on_machine, serve_published, &filter->published);
    listeners_keep_only(&gate->inside, serve_host_port, &filter->host_ports);
    EACH(port, &filter->host_ports) {
        if (listeners_have(&gate->inside, serve_host_port, *port))
            continue;
        if (!listen_inside(gate, &loopback.items[0], *port, serve_host_port))
            return false;
        /* A failure on ::1 is no error, since IPv6 may be switched off. */
        listen_inside(gate, &loopback.items[1], *port, serve_host_port);
    }
    return true;
}

static bool open_listeners(Gate *gate)
{
    Target own;
    target_parse(GATE_OWN_ADDRESS, &own);
    return update_ports(gate) && listen_inside(gate, &own.address, GATE_OWN_PORT, serve_proxy) &&
           (gate->resolver = resolver_new(gate->loop, gate->asks)) != NULL;
}

static void report_servers(void)
{
    const Ports ports = peer_servers();
    EACH(port, &ports)
        route_report_server(*port);
    free(ports.items);
}

static void on_message(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Gate *gate = context;
    automessage message;
    const int kind = message_receive(channel, &message) ? message.kind : -1;
    if (kind == TO_GATE_LISTENER) {
        take_listener(gate, &message);
    } else if (kind == TO_GATE_FIND_SERVERS) {
        report_servers();
    } else if (kind == TO_GATE_RULES && take_rules(gate, message.text)) {
        const char cause = (char)(!gate->has_netns || update_ports(gate) ? 0 : errno);
        send(message.fd, &cause, 1, MSG_NOSIGNAL);
    } else {
        event_base_loopbreak(gate->loop);
    }
}

static int give_up(int kind)
{
    message_send(GATE_CHANNEL, kind, errno);
    return STATUS_FAILURE;
}

int gate_main(bool with_tls)
{
    static Gate gate;
    listeners_raise_limit();
    signal(SIGPIPE, SIG_IGN);
    json_init();
    schedule_time_slice(TIME_SLICE_SHORT_INHERITED);
    /* The library may lie where the gate cannot read once it is confined. */
    const char *failure = with_tls ? openssl_load() : NULL;
    if (failure != NULL) {
        fprintf(stderr, "%s\n", failure);
        return STATUS_FAILURE;
    }
    if (!target_load_library() || (gate.loop = event_base_new()) == NULL || !confine_gate())
        return give_up(FROM_GATE_CANNOT_CONFINE);

    gate.inside = (Listeners){gate.loop, .in_netns = true};
    gate.on_machine = (Listeners){gate.loop, .in_netns = false};
    if (!receive_settings(&gate) || !route_read_upstream(&gate.environment))
        return STATUS_FAILURE;
    catalogue_select(catalogue_language(&gate.environment));
    if (gate.has_netns && !open_listeners(&gate))
        return give_up(FROM_GATE_CANNOT_LISTEN);

    struct event *messages =
        event_new(gate.loop, GATE_CHANNEL, EV_READ | EV_PERSIST, on_message, &gate);
    event_add(messages, NULL);
    message_send(GATE_CHANNEL, FROM_GATE_READY, 0);
    event_base_dispatch(gate.loop);
    event_free(messages);
    /* The sandbox's last connections are still accepted, but a flood cannot keep the gate alive. */
    event_base_loopexit(gate.loop, &last_accept_timeout);
    event_base_loop(gate.loop, EVLOOP_NONBLOCK);
    listeners_close(&gate.on_machine);
    connections_drain();
    _exit(0);
}
