#include "wrapper/supervisor/gatekeeper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/wire.h"
#include "wrapper/init/protocol.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/serial.h"

enum {
    END_MILLISECONDS = 300,
    MOST_LAST_MESSAGES = 1024
};

struct Gatekeeper {
    const Launch *launch;
    pid_t pid;
    int channel;
    int complaints;
    struct event *messages;
    GateEvents events;
};

static bool has_own_network(const Gatekeeper *keeper)
{
    return keeper->launch->entrance->password == NULL;
}

static bool publish(const Gatekeeper *keeper, uint16_t port, Error *error)
{
    const Addresses loopback = loopback_addresses();
    for (size_t i = 0; i < loopback.count; i++) {
        const bool ipv4 = address_ipv4(&loopback.items[i]) != NULL;
        autoclose int fd =
            wire_listen(machine_socket(ipv4 ? AF_INET : AF_INET6), &loopback.items[i], port);
        if (fd >= 0)
            message_send_descriptor(keeper->channel, MESSAGE_LISTENER, port, fd);
        else if (ipv4 || errno == EADDRINUSE)
            return fail(error, _("cannot publish port %u: %s"), port, translate_errno(errno));
    }
    return true;
}

/* If these fail, the gate is gone, and the wait for its answer will say so. */
static bool send_settings(Gatekeeper *keeper, bool asks, Error *error)
{
    const Launch *launch = keeper->launch;
    autofree char *language = xasprintf("LANG=%s", catalogue_selected());
    message_send_text(keeper->channel, MESSAGE_VARIABLE, language);
    EACH(variable, &launch->host->environment)
        if (chain_uses(*variable))
            message_send_text(keeper->channel, MESSAGE_VARIABLE, *variable);
    message_send(keeper->channel, MESSAGE_ASKS, asks);
    gatekeeper_update(keeper);

    if (!has_own_network(keeper)) {
        autofree char *login = xasprintf(ENTRANCE_USER ":%s", launch->entrance->password);
        message_send_text(keeper->channel, MESSAGE_PASSWORD, login);
        message_send_descriptor(keeper->channel, MESSAGE_LISTENER, 0, launch->entrance->listener);
        return true;
    }
    EACH(port, &launch->scope->filter.published)
        if (!publish(keeper, *port, error))
            return false;
    return true;
}

Gatekeeper *gatekeeper_start(const Launch *launch, bool asks, Error *error)
{
    autochain chain = {0};
    if (!chain_read(&launch->host->environment, &chain, error))
        return NULL;

    autolist command = sandbox_for_gate(launch->session->binary);
    list_add(&command, GATE_COMMAND);
    int ends[2] = {-1, -1};
    Gatekeeper *keeper = xmalloc(sizeof *keeper);
    *keeper = (Gatekeeper){launch, .complaints = scratch_open()};
    if (keeper->complaints >= 0 && socket_pair_open(ends))
        keeper->pid = process_start(&(Process){
            &command,
            .descriptors = {[STDERR_FILENO] = keeper->complaints, [GATE_CHANNEL] = ends[1]},
            .detached = true});
    keeper->channel = ends[0];
    close_descriptor(&ends[1]);
    if (keeper->pid <= 0)
        fail(error, _("cannot start the network gate: %s"), translate_errno(errno));
    else if (send_settings(keeper, asks, error))
        return keeper;
    gatekeeper_end(keeper);
    return NULL;
}

bool gatekeeper_connect(Gatekeeper *keeper, int channel, Error *error)
{
    int tap[2];
    if (has_own_network(keeper)) {
        if (!socket_pair_open(tap))
            return fail(error, _("cannot start the network gate: %s"), translate_errno(errno));
        message_send_descriptor(channel, MESSAGE_TAP, 0, tap[0]);
        message_send_descriptor(keeper->channel, MESSAGE_TAP, 0, tap[1]);
        close(tap[0]);
        close(tap[1]);
    }
    message_send(keeper->channel, MESSAGE_START, 0);

    automessage answer;
    const bool answered = message_receive(keeper->channel, &answer);
    /* The gate has it now. Kept here, the port would go on accepting after the gate's death. */
    if (!has_own_network(keeper))
        close_descriptor(&keeper->launch->entrance->listener);
    if (answered && answer.kind == MESSAGE_READY)
        return true;
    autofree char *complaints = scratch_read(keeper->complaints);
    fail(error, _("cannot start the network gate: %s"),
         translate_errno(answered ? answer.value : EPIPE));
    return advise_lines(error, complaints);
}

/* The gate reads what the sandbox sends, so its own messages are checked like the sandbox's. */
static void on_message(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Gatekeeper *keeper = context;
    automessage message;
    Target target;
    if (message_receive(channel, &message) && message.kind == MESSAGE_REFUSED && message.fd >= 0 &&
        message.value >= HOST_ALLOWED && message.value < HOST_OUTCOME_COUNT &&
        message.text != NULL && target_parse(message.text, &target) && !target.wildcard) {
        keeper->events.on_refusal(keeper->events.context, &target, (HostOutcome)message.value,
                                  message_take_descriptor(&message));
        return;
    }
    kill(keeper->pid, SIGKILL);
    event_del(keeper->messages);
    keeper->events.on_death(keeper->events.context);
}

void gatekeeper_watch(Gatekeeper *keeper, struct event_base *loop, GateEvents events)
{
    keeper->events = events;
    message_limit_patience(keeper->channel);
    keeper->messages = event_new(loop, keeper->channel, EV_READ | EV_PERSIST, on_message, keeper);
    event_add(keeper->messages, NULL);
}

bool gatekeeper_has_news(const Gatekeeper *keeper)
{
    return keeper != NULL && keeper->messages != NULL &&
           event_pending(keeper->messages, EV_READ, NULL) &&
           poll(&(struct pollfd){keeper->channel, POLLIN, 0}, 1, 0) > 0;
}

void gatekeeper_unwatch(Gatekeeper *keeper)
{
    if (keeper == NULL || keeper->messages == NULL)
        return;
    for (int left = MOST_LAST_MESSAGES; left > 0 && gatekeeper_has_news(keeper); left--)
        on_message(keeper->channel, EV_READ, keeper);
    event_free(keeper->messages);
    keeper->messages = NULL;
}

void gatekeeper_update(Gatekeeper *keeper)
{
    autojson *json = cJSON_CreateObject();
    filter_to_json(&keeper->launch->scope->filter, json);
    autofree char *text = cJSON_PrintUnformatted(json);
    message_send_text(keeper->channel, MESSAGE_RULES, text);
}

void gatekeeper_end(Gatekeeper *keeper)
{
    if (keeper == NULL)
        return;
    if (keeper->pid > 0) {
        shutdown(keeper->channel, SHUT_WR);
        /* If it takes longer, it is passing on the last of an upload, and ends by itself. */
        if (message_await_end(keeper->channel, END_MILLISECONDS) && kill(keeper->pid, SIGKILL) == 0)
            process_wait(keeper->pid);
    }
    close_descriptor(&keeper->channel);
    close_descriptor(&keeper->complaints);
    free(keeper);
}
