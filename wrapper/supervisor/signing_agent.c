#include "wrapper/supervisor/signing_agent.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <sys/un.h>

#include "banner/catalogue.h"
#include "wrapper/scope/signing.h"

enum {
    MAX_CLIENTS = 32,
    MAX_FRAME_BYTES = AGENT_LENGTH_BYTES + AGENT_MAX_MESSAGE_BYTES
};

/* A request is taken only once the answer to the one before has left, which bounds all buffers. */
typedef struct {
    SigningAgent *owner;
    struct bufferevent *inside; /* NULL if the slot is free */
    struct bufferevent *outside;
    bool awaits_answer;
} Client;

struct SigningAgent {
    const char *path;
    Reporter *reporter;
    struct evconnlistener *listener;
    bool has_told;
    Client clients[MAX_CLIENTS];
};

static void drop(Client *client)
{
    if (client->inside != NULL)
        bufferevent_free(client->inside);
    if (client->outside != NULL)
        bufferevent_free(client->outside);
    *client = (Client){0};
}

static void on_event(struct bufferevent *side, short what, void *context)
{
    (void)side;
    if (what & (BEV_EVENT_EOF | BEV_EVENT_ERROR))
        drop(context);
}

/* The size of the first frame, whether or not all of it has come; SIZE_MAX if that is not known. */
static size_t frame_size(struct evbuffer *input)
{
    const uint8_t *length = evbuffer_pullup(input, AGENT_LENGTH_BYTES);
    return length ? AGENT_LENGTH_BYTES + (size_t)agent_length(length) : SIZE_MAX;
}

static void refuse(Client *client, AgentVerdict verdict)
{
    static const uint8_t failure[] = {0, 0, 0, 1, 5};
    SigningAgent *agent = client->owner;
    bufferevent_write(client->inside, failure, sizeof failure);
    if (verdict != AGENT_REFUSE || agent->has_told)
        return;
    agent->has_told = true;
    reporter_tell(
        agent->reporter, "%s",
        _("your ssh-agent only signs for git here. To log in with it, start with --enable ssh"));
}

static void take_frame(Client *client)
{
    struct evbuffer *to_client = bufferevent_get_output(client->inside);
    struct evbuffer *input =
        bufferevent_get_input(client->awaits_answer ? client->outside : client->inside);
    const size_t size = frame_size(input);
    if (size != SIZE_MAX && size > MAX_FRAME_BYTES) {
        drop(client);
        return;
    }
    if (size > evbuffer_get_length(input) || evbuffer_get_length(to_client) > 0)
        return;
    if (client->awaits_answer) {
        evbuffer_remove_buffer(input, to_client, size);
        client->awaits_answer = false;
        return;
    }
    const AgentVerdict verdict = agent_decide(
        evbuffer_pullup(input, (ev_ssize_t)size) + AGENT_LENGTH_BYTES, size - AGENT_LENGTH_BYTES);
    client->awaits_answer = verdict == AGENT_PASS;
    if (verdict == AGENT_PASS) {
        evbuffer_remove_buffer(input, bufferevent_get_output(client->outside), size);
    } else {
        evbuffer_drain(input, size);
        refuse(client, verdict);
    }
}

/* libevent would call again and again for a side whose input is full, and is not taken. */
static void set_reading(struct bufferevent *side, bool reads)
{
    (reads ? bufferevent_enable : bufferevent_disable)(side, EV_READ);
}

static void advance(struct bufferevent *side, void *context)
{
    (void)side;
    Client *client = context;
    take_frame(client);
    if (client->inside == NULL)
        return;
    const bool is_sending = evbuffer_get_length(bufferevent_get_output(client->inside)) > 0;
    set_reading(client->inside, !client->awaits_answer && !is_sending);
    set_reading(client->outside, client->awaits_answer);
}

static struct bufferevent *open_side(struct event_base *loop, int fd, Client *client)
{
    struct bufferevent *side = bufferevent_socket_new(loop, fd, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(side, advance, advance, on_event, client);
    bufferevent_setwatermark(side, EV_READ, 0, MAX_FRAME_BYTES);
    bufferevent_enable(side, EV_READ);
    return side;
}

static void on_client(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer,
                      int length, void *context)
{
    (void)peer, (void)length;
    SigningAgent *agent = context;
    struct event_base *loop = evconnlistener_get_base(listener);
    Client *client = agent->clients;
    while (client < agent->clients + MAX_CLIENTS && client->inside != NULL)
        client++;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (client == agent->clients + MAX_CLIENTS || strlen(agent->path) >= sizeof address.sun_path) {
        close(fd);
        return;
    }
    memcpy(address.sun_path, agent->path, strlen(agent->path));
    *client = (Client){agent, open_side(loop, fd, client), .outside = open_side(loop, -1, client)};
    if (bufferevent_socket_connect(client->outside, (struct sockaddr *)&address, sizeof address) !=
        0)
        drop(client);
}

SigningAgent *signing_agent_new(struct event_base *loop, int listener, const char *path,
                                Reporter *reporter)
{
    SigningAgent *agent = NEW(SigningAgent, path, .reporter = reporter);
    evutil_make_socket_nonblocking(listener);
    agent->listener = evconnlistener_new(
        loop, on_client, agent, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, listener);
    return agent;
}

void signing_agent_free(SigningAgent *agent)
{
    if (agent == NULL)
        return;
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        drop(&agent->clients[i]);
    if (agent->listener != NULL)
        evconnlistener_free(agent->listener);
    free(agent);
}
