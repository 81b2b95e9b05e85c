#include "wrapper/supervisor/gate_process.h"

#include <sys/socket.h>

#include "banner/catalogue.h"
#include "banner/verbose.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/socket.h"
#include "wrapper/ipc/gate_channel.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/policy/roots.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/serial.h"

enum {
    END_MILLISECONDS = 300,
    MAX_LAST_MESSAGES = 1024
};

struct GateProcess {
    Policy *policy;
    bool asks;
    pid_t pid;
    int channel;
    int error_output;
    struct event *messages;
    GateEvents events;
};

static bool has_own_network(const GateProcess *gate)
{
    return gate->policy->endpoint.password == NULL;
}

bool gate_process_publish(const GateProcess *gate, uint16_t port, Error *error)
{
    const Addresses loopback = loopback_addresses();
    for (size_t i = 0; i < loopback.count; i++) {
        const bool ipv4 = address_ipv4(&loopback.items[i]) != NULL;
        autoclose int fd =
            socket_listen(machine_socket(ipv4 ? AF_INET : AF_INET6), &loopback.items[i], port);
        if (fd >= 0)
            message_send_descriptor(gate->channel, TO_GATE_LISTENER, port, fd);
        else if (ipv4 || errno == EADDRINUSE)
            return fail(error, _("cannot publish port %u: %s"), port, translate_errno(errno));
    }
    return true;
}

static bool explain_failure(const GateProcess *gate, int cause, Error *error)
{
    autofree char *error_output = scratch_read(gate->error_output);
    fail(error, _("cannot start the network gate: %s"), translate_errno(cause));
    return advise_lines(error, error_output);
}

/* The sandbox's files include the gate's authority, so its start waits for this. */
static bool send_keys(GateProcess *gate, Error *error)
{
    Policy *policy = gate->policy;
    EACH(secret, &policy->scope.secrets) {
        autolist hosts = host_rules_format(&secret->hosts);
        EACH(host, &hosts) {
            autofree char *text =
                xasprintf("%s %s %s", *host, list_value(&policy->environment, secret->name),
                          list_value(&policy->keys, secret->name));
            message_send_text(gate->channel, TO_GATE_KEY, text);
        }
    }
    EACH(root, &policy->roots)
        message_send_text(gate->channel, TO_GATE_ROOT, *root);
    message_send(gate->channel, TO_GATE_CERTIFY, 0);
    automessage answer;
    const bool answered = message_receive(gate->channel, &answer);
    if (!answered || answer.kind != FROM_GATE_AUTHORITY || answer.text == NULL)
        return explain_failure(gate, answered ? answer.value : EPIPE, error);
    roots_provide(policy, answer.text);
    verbose_step(_("the network gate has made its certificate"));
    return true;
}

/* If these fail, the gate is gone, and the wait for its answer will say so. */
static bool send_settings(GateProcess *gate, Error *error)
{
    const Policy *policy = gate->policy;
    autofree char *language = xasprintf("LANG=%s", catalogue_selected());
    message_send_text(gate->channel, TO_GATE_VARIABLE, language);
    EACH(variable, &policy->input.machine->environment)
        if (upstream_proxies_use(*variable))
            message_send_text(gate->channel, TO_GATE_VARIABLE, *variable);
    message_send(gate->channel, TO_GATE_ASKS, gate->asks);
    gate_process_update(gate);
    if (policy->keys.count > 0 && !send_keys(gate, error))
        return false;

    if (!has_own_network(gate)) {
        autofree char *login = xasprintf(PROXY_USER ":%s", policy->endpoint.password);
        message_send_text(gate->channel, TO_GATE_PASSWORD, login);
        message_send_descriptor(gate->channel, TO_GATE_LISTENER, 0, policy->endpoint.listener);
        return true;
    }
    EACH(port, &policy->scope.filter.published)
        if (!gate_process_publish(gate, *port, error))
            return false;
    return true;
}

GateProcess *gate_process_start(Policy *policy, bool has_terminal, Error *error)
{
    autoupstream upstream = {0};
    if (!upstream_proxies_read(&policy->input.machine->environment, &upstream, error))
        return NULL;

    autolist command = sandbox_for_gate(policy->session.binary);
    list_add(&command, GATE_COMMAND);
    if (policy->keys.count > 0)
        list_add(&command, GATE_WITH_TLS);
    int ends[2] = {-1, -1};
    GateProcess *gate = NEW(GateProcess, policy, policy->scope.filter.ask && has_terminal,
                            .error_output = scratch_open());
    if (gate->error_output >= 0 && socket_pair_open(ends))
        gate->pid = process_start(&(Process){
            &command,
            .descriptors = {[STDERR_FILENO] = gate->error_output, [GATE_CHANNEL] = ends[1]},
            .detached = true});
    gate->channel = ends[0];
    close_descriptor(&ends[1]);
    if (gate->pid <= 0)
        fail(error, _("cannot start the network gate: %s"), translate_errno(errno));
    else if (send_settings(gate, error))
        return gate;
    gate_process_end(gate);
    return NULL;
}

bool gate_process_connect(GateProcess *gate, int channel, Error *error)
{
    int netns_channel[2];
    if (has_own_network(gate)) {
        if (!socket_pair_open(netns_channel))
            return fail(error, _("cannot start the network gate: %s"), translate_errno(errno));
        message_send_descriptor(channel, TO_INIT_NETNS, 0, netns_channel[0]);
        message_send_descriptor(gate->channel, TO_GATE_NETNS, 0, netns_channel[1]);
        close(netns_channel[0]);
        close(netns_channel[1]);
    }
    message_send(gate->channel, TO_GATE_START, 0);

    automessage answer;
    const bool answered = message_receive(gate->channel, &answer);
    /* Our copy of the listener would keep the port accepting after the gate's death. */
    if (!has_own_network(gate))
        close_descriptor(&gate->policy->endpoint.listener);
    if (answered && answer.kind == FROM_GATE_READY) {
        verbose_step(_("the network gate listens"));
        return true;
    }
    return explain_failure(gate, answered ? answer.value : EPIPE, error);
}

/* The gate reads what the sandbox sends, so its own messages are checked like the sandbox's. */
static void on_message(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    GateProcess *gate = context;
    automessage message;
    Target target;
    const bool received = message_receive(channel, &message);
    if (received && message.kind == FROM_GATE_SERVER) {
        gate->events.on_server(gate->events.context, (uint16_t)message.value);
        return;
    }
    const bool has_target =
        received && message.text != NULL && target_parse(message.text, &target) && !target.wildcard;
    if (has_target && message.kind == FROM_GATE_FAULT && message.value > SECRET_FINE &&
        message.value < SECRET_FAULT_COUNT) {
        gate->events.on_fault(gate->events.context, &target, (SecretFault)message.value);
        return;
    }
    if (has_target && message.kind == FROM_GATE_REFUSED && message.fd >= 0 &&
        message.value >= HOST_ALLOWED && message.value < HOST_OUTCOME_COUNT) {
        gate->events.on_refusal(gate->events.context, &target, (HostOutcome)message.value,
                                message_take_descriptor(&message));
        return;
    }
    kill(gate->pid, SIGKILL);
    event_del(gate->messages);
    gate->policy->scope.filter.gate_has_ended = true;
    gate->events.on_death(gate->events.context);
}

void gate_process_read(GateProcess *gate, struct event_base *loop, GateEvents events)
{
    gate->events = events;
    message_set_timeout(gate->channel);
    gate->messages = event_new(loop, gate->channel, EV_READ | EV_PERSIST, on_message, gate);
    event_add(gate->messages, NULL);
}

bool gate_process_asks(const GateProcess *gate)
{
    return gate->asks;
}

bool gate_process_has_messages(const GateProcess *gate)
{
    return gate != NULL && gate->messages != NULL && event_pending(gate->messages, EV_READ, NULL) &&
           message_is_waiting(gate->channel);
}

void gate_process_stop_reading(GateProcess *gate)
{
    if (gate == NULL || gate->messages == NULL)
        return;
    for (int left = MAX_LAST_MESSAGES; left > 0 && gate_process_has_messages(gate); left--)
        on_message(gate->channel, EV_READ, gate);
    event_free(gate->messages);
    gate->messages = NULL;
}

static void send_rules(const GateProcess *gate, int reply)
{
    autojson *json = cJSON_CreateObject();
    const Scope *scope = &gate->policy->scope;
    filter_to_json(scope->network == NETWORK_OPEN ? &(Filter){.is_open = true} : &scope->filter,
                   json);
    autofree char *text = cJSON_PrintUnformatted(json);
    message_send_whole(gate->channel, &(Message){TO_GATE_RULES, 0, text, reply});
}

void gate_process_update(GateProcess *gate)
{
    send_rules(gate, -1);
}

typedef struct {
    void (*done)(void *context, int cause);
    void *context;
} Sync;

static void on_synced(evutil_socket_t fd, short what, void *context)
{
    autofree Sync *sync = context;
    unsigned char cause = EPIPE;
    const bool answered = what & EV_READ && read(fd, &cause, 1) >= 0;
    close(fd);
    sync->done(sync->context, answered ? cause : ETIMEDOUT);
}

void gate_process_sync(GateProcess *gate, struct event_base *loop,
                       void (*done)(void *context, int cause), void *context)
{
    int ends[2] = {-1, -1};
    const int cause = socket_pair_open(ends) ? 0 : errno;
    autoclose int reply = ends[1];
    send_rules(gate, reply);
    if (cause != 0)
        done(context, cause);
    else
        event_base_once(loop, ends[0], EV_READ, on_synced, NEW(Sync, done, .context = context),
                        &(struct timeval){2, 0});
}

void gate_process_find_servers(const GateProcess *gate)
{
    if (has_own_network(gate) && poll(&(struct pollfd){gate->channel, POLLOUT, 0}, 1, 0) > 0)
        message_send(gate->channel, TO_GATE_FIND_SERVERS, 0);
}

void gate_process_end(GateProcess *gate)
{
    if (gate == NULL)
        return;
    if (gate->pid > 0) {
        shutdown(gate->channel, SHUT_WR);
        /* A gate that takes longer is passing on the rest of an upload, and ends by itself. */
        if (message_await_end(gate->channel, END_MILLISECONDS) && kill(gate->pid, SIGKILL) == 0)
            process_wait(gate->pid);
    }
    close_descriptor(&gate->channel);
    close_descriptor(&gate->error_output);
    free(gate);
}
