#include "wrapper/gate/gate.h"

#include <sys/resource.h>
#include <sys/socket.h>

#include "banner/catalogue.h"
#include "base/schedule.h"
#include "wrapper/gate/confine.h"
#include "wrapper/gate/connection.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/netns_socket.h"
#include "wrapper/gate/resolver.h"
#include "wrapper/gate/serve.h"
#include "wrapper/gate/socket.h"
#include "wrapper/ipc/gate_channel.h"
#include "wrapper/scope/serial.h"

enum {
    WANTED_DESCRIPTORS = 10240
};

typedef struct {
    Gate gate;
    List environment;
    bool has_netns;
    Resolver *resolver;
    struct {
        Listener **items;
        size_t count;
    } on_machine;
} Stage;

static bool take_rules(Stage *stage, const char *text)
{
    autojson *json = cJSON_Parse(text);
    Filter filter = {0};
    if (!filter_from_json(json, &filter))
        return false;
    connections_refilter(&stage->gate, filter);
    if (stage->resolver != NULL)
        resolver_update(stage->resolver);
    return true;
}

static bool receive_settings(Stage *stage)
{
    for (;;) {
        automessage message;
        if (!message_receive(GATE_CHANNEL, &message))
            return false;
        switch (message.kind) {
        case TO_GATE_VARIABLE:
            list_take(&stage->environment, steal(&message.text));
            break;
        case TO_GATE_PASSWORD:
            stage->gate.credentials = basic_credentials(message.text);
            break;
        case TO_GATE_ASKS:
            stage->gate.asks = message.value != 0;
            break;
        case TO_GATE_RULES:
            if (!take_rules(stage, message.text))
                return false;
            break;
        case TO_GATE_LISTENER:
            PUSH(&stage->on_machine, listener_new(&stage->gate, message_take_descriptor(&message),
                                                  message.value ? serve_published : serve_proxy,
                                                  &(Target){.port = (uint16_t)message.value}));
            break;
        case TO_GATE_NETNS:
            netns_socket_init(message_take_descriptor(&message));
            stage->has_netns = true;
            break;
        default:
            return message.kind == TO_GATE_START;
        }
    }
}

static bool listen_inside(Gate *gate, const Address *address, uint16_t port, Service *serve)
{
    const int fd = socket_listen(netns_stream_socket(address_ipv4(address) ? AF_INET : AF_INET6),
                                 address, port);
    return fd >= 0 && listener_new(gate, fd, serve, &(Target){.port = port}) != NULL;
}

static bool open_listeners(Stage *stage)
{
    Gate *gate = &stage->gate;
    const Addresses loopback = loopback_addresses();
    Target own;
    target_parse(GATE_OWN_ADDRESS, &own);
    EACH(port, &gate->filter.host_ports) {
        if (!listen_inside(gate, &loopback.items[0], *port, serve_host_port))
            return false;
        /* IPv6 may be switched off. */
        listen_inside(gate, &loopback.items[1], *port, serve_host_port);
    }
    return listen_inside(gate, &own.address, GATE_OWN_PORT, serve_proxy) &&
           (stage->resolver = resolver_new(gate)) != NULL;
}

static void on_message(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Stage *stage = context;
    automessage message;
    if (!message_receive(channel, &message) || message.kind != TO_GATE_RULES ||
        !take_rules(stage, message.text))
        event_base_loopbreak(stage->gate.loop);
}

static int give_up(int kind)
{
    message_send(GATE_CHANNEL, kind, errno);
    return STATUS_FAILURE;
}

int gate_main(void)
{
    static Stage stage = {.gate.lock = PTHREAD_MUTEX_INITIALIZER};
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE,
                  &(struct rlimit){MIN(files.rlim_max, WANTED_DESCRIPTORS), files.rlim_max});
    signal(SIGPIPE, SIG_IGN);
    json_init();
    schedule_time_slice(TIME_SLICE_SHORT_INHERITED);
    if ((stage.gate.loop = event_base_new()) == NULL || !confine_gate())
        return give_up(FROM_GATE_CANNOT_CONFINE);

    AUTO(error_free) Error checked_before = {0};
    if (!receive_settings(&stage) ||
        !upstream_proxies_read(&stage.environment, &stage.gate.upstream, &checked_before))
        return STATUS_FAILURE;
    catalogue_select(catalogue_language(&stage.environment));
    if (stage.has_netns && !open_listeners(&stage))
        return give_up(FROM_GATE_CANNOT_LISTEN);

    struct event *messages =
        event_new(stage.gate.loop, GATE_CHANNEL, EV_READ | EV_PERSIST, on_message, &stage);
    event_add(messages, NULL);
    message_send(GATE_CHANNEL, FROM_GATE_READY, 0);
    event_base_dispatch(stage.gate.loop);
    event_free(messages);
    event_base_loop(stage.gate.loop, EVLOOP_NONBLOCK);
    EACH(listener, &stage.on_machine)
        listener_free(*listener);
    connections_drain(&stage.gate);
    _exit(0);
}
