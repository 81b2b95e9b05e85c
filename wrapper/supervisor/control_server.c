#include "wrapper/supervisor/control_server.h"

#include <event2/bufferevent.h>
#include <sys/socket.h>
#include <time.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/policy/live.h"
#include "wrapper/scope/serial.h"
#include "wrapper/supervisor/git_detach.h"
#include "wrapper/supervisor/host_card.h"
#include "wrapper/supervisor/path_card.h"
#include "wrapper/supervisor/url_card.h"

enum {
    MAX_CLIENTS = 32 /* on each side */
};

static const struct timeval client_timeout = {2, 0};

typedef struct {
    ControlServer *control;
    bool is_inside;
    struct event *listener;
    size_t clients; /* that have not spoken yet, or are being sent the scope */
} Side;

struct ControlServer {
    const OfferContext *context;
    const Job *job;
    void (*on_join)(void *owner, int client);
    void *owner;
    TaskQueue *requests;
    time_t started;
    bool is_closed;
    Side outside;
    Side inside;
};

/* An `allow` or `revoke` that is being carried out. */
typedef struct {
    const OfferContext *context;
    int client;
    bool allows;
    Key key;
    char *subject;
} Order;

static void on_sent(struct bufferevent *stream, void *context)
{
    Side *side = context;
    side->clients--;
    bufferevent_free(stream);
}

static void on_not_sent(struct bufferevent *stream, short what, void *context)
{
    (void)what;
    on_sent(stream, context);
}

/* What tells two sandboxes of one launcher apart. */
static void add_activity(const ControlServer *control, cJSON *json)
{
    const pid_t foreground = job_foreground(control->job);
    const Terminal *terminal = job_terminal(control->job);
    autofree char *command = policy_command_line(control->context->policy);
    autofree char *program = foreground > 0 ? sandbox_program_name(foreground) : NULL;
    json_add_string(json, "command", command);
    cJSON_AddBoolToObject(json, "clipboard", control->context->policy->scope.clipboard);
    cJSON_AddBoolToObject(json, "copying", control->context->policy->scope.copying);
    json_add_string(json, "running", program);
    json_add_string(json, "terminal",
                    terminal_is_on(terminal, STDERR_FILENO) ? ttyname(STDERR_FILENO) : NULL);
    json_add_string(json, "card", cards_waiting(control->context->cards));
}

static void serve_refusals(Side *side, const Entry *subject, int client)
{
    (void)subject;
    autofree char *lines = reporter_latest_refusals(side->control->context->reporter);
    control_answer(client, ANSWER_YES, lines);
}

/* This is the one answer that may not fit into a socket's buffer. */
static void serve_scope(Side *side, const Entry *subject, int client)
{
    (void)subject;
    const OfferContext *context = side->control->context;
    autojson *json = scope_to_json(&context->policy->scope);
    cJSON_AddNumberToObject(json, "started", (double)side->control->started);
    if (!side->is_inside)
        add_activity(side->control, json);
    autofree char *text = cJSON_PrintUnformatted(json);
    struct bufferevent *stream =
        bufferevent_socket_new(context->ending->loop, client, BEV_OPT_CLOSE_ON_FREE);
    side->clients++;
    bufferevent_setcb(stream, NULL, on_sent, on_not_sent, side);
    bufferevent_set_timeouts(stream, NULL, &client_timeout);
    bufferevent_write(stream, &(char){ANSWER_YES}, 1);
    bufferevent_write(stream, text, strlen(text));
}

static void serve_request(Side *side, const Entry *subject, int client)
{
    const ControlServer *control = side->control;
    const Scope *scope = &control->context->policy->scope;
    Target target;
    if (subject->key != KEY_ALLOW) {
        autofree char *program = sandbox_peer_program(client);
        path_card_ask(control->context, control->requests, subject,
                      (Asker){client, .program = program});
    } else if (!target_parse(subject->value, &target) || target.wildcard) {
        control_answer(client, ANSWER_NO, _("it is neither a path nor a host"));
    } else if (scope->network == NETWORK_OPEN) {
        control_answer(client, ANSWER_YES, NULL);
    } else if (scope->network == NETWORK_OFF) {
        control_answer(client, ANSWER_NO, _("the network is off"));
    } else {
        target.port = target.port != 0 ? target.port : 443;
        const HostOutcome outcome = filter_decide(&scope->filter, &target).outcome;
        autofree char *reason = filter_explain(outcome, &target);
        if (outcome == HOST_UNLISTED)
            host_card_ask(control->context, &target, client, false);
        else
            control_answer(client, outcome == HOST_ALLOWED ? ANSWER_YES : ANSWER_NO, reason);
    }
}

static void serve_url(Side *side, const Entry *subject, int client)
{
    url_card_ask(side->control->context, side->control->requests, subject->value, client);
}

static void serve_join(Side *side, const Entry *subject, int client)
{
    (void)subject;
    side->control->on_join(side->control->owner, client);
}

static void serve_detach(Side *side, const Entry *subject, int client)
{
    git_detach_serve(side->control->context, subject->value, client);
}

static void on_carried_out(void *owner, const Error *error)
{
    autofree Order *order = owner;
    const OfferContext *context = order->context;
    autofree char *subject = order->subject;
    autofree char *text = list_join(&error->lines, "\n");
    const bool succeeded = error->lines.count == 0;
    if (succeeded)
        reporter_log(context->reporter, order->allows ? "allowed" : "revoked", subject,
                     order->allows && order->key == KEY_READ_ONLY ? "read-only" : NULL);
    if (succeeded && order->allows)
        cards_forget_denial(context->cards, subject);
    reporter_answer(context->reporter, order->client, succeeded ? ANSWER_YES : ANSWER_NO, text);
    cards_review(context->cards);
}

static const struct {
    const char *start;
    Key key;
} flags[] = {
    {"--publish=", KEY_PUBLISH}, {"--host-port=", KEY_HOST_PORTS}, {"--enable=", KEY_ENABLE}};

static void change(const Side *side, const Entry *subject, int client, bool allows)
{
    const OfferContext *context = side->control->context;
    Entry entry = *subject;
    for (size_t i = 0; i < COUNT(flags); i++)
        if (text_starts(subject->value, flags[i].start))
            entry = (Entry){flags[i].key, subject->value + strlen(flags[i].start), LIVE_ORIGIN};
    grants_change(context->grants,
                  &(GrantOrder){allows ? GRANTS_ALLOW : GRANTS_REVOKE, .entries = {&entry, 1}},
                  on_carried_out,
                  NEW(Order, context, client, allows, entry.key, xstrdup(subject->value)));
}

static void serve_allow(Side *side, const Entry *subject, int client)
{
    change(side, subject, client, true);
}

static void serve_revoke(Side *side, const Entry *subject, int client)
{
    change(side, subject, client, false);
}

static const struct {
    const char *verb;
    bool inside;
    void (*serve)(Side *side, const Entry *subject, int client);
} verbs[] = {
    {"scope ", true, serve_scope},     {"refusals ", true, serve_refusals},
    {"request ", true, serve_request}, {"scope ", false, serve_scope},
    {"allow ", false, serve_allow},    {"revoke ", false, serve_revoke},
    {"detach ", true, serve_detach},   {"request-url ", true, serve_url},
    {"join ", false, serve_join},
};

static void on_request(evutil_socket_t client, short what, void *context)
{
    (void)what;
    Side *side = context;
    char request[CONTROL_MAX_REQUEST_BYTES] = "";
    side->clients--;
    /* What the command has left running can ask for nothing, but its grants can be revoked. */
    const bool received = recv(client, request, sizeof request - 1, 0) > 0 &&
                          !(side->is_inside && side->control->context->ending->exited);
    for (size_t i = 0; received && i < COUNT(verbs); i++) {
        if (verbs[i].inside != side->is_inside || !text_starts(request, verbs[i].verb))
            continue;
        const char *argument = request + strlen(verbs[i].verb);
        autofree char *value = text_before(argument, *argument == '/' ? ":ro" : "");
        const Key for_path = text_equal(value, argument) ? KEY_WRITABLE : KEY_READ_ONLY;
        verbs[i].serve(side, &(Entry){*value == '/' ? for_path : KEY_ALLOW, value, LIVE_ORIGIN},
                       client);
        return;
    }
    close(client);
}

static void on_client(evutil_socket_t listener, short what, void *context)
{
    (void)what;
    Side *side = context;
    int client = accept(listener, NULL, NULL);
    /* The socket's folder is blocked, but not in a sandbox with another XDG_STATE_HOME. */
    if (client < 0 || side->clients >= MAX_CLIENTS ||
        (!side->is_inside && !sandbox_peer_is_unconfined(client)) ||
        evutil_make_socket_nonblocking(client) != 0 ||
        evutil_make_socket_closeonexec(client) != 0) {
        close_descriptor(&client);
        return;
    }
    side->clients++;
    event_base_once(side->control->context->ending->loop, client, EV_READ, on_request, side,
                    &client_timeout);
}

static void listen_on(ControlServer *control, Side *side, int listener)
{
    if (listener < 0 || side->listener != NULL || evutil_make_socket_nonblocking(listener) != 0) {
        close_descriptor(&listener);
        return;
    }
    *side = (Side){control, side == &control->inside, .clients = side->clients,
                   .listener = event_new(control->context->ending->loop, listener,
                                         EV_READ | EV_PERSIST, on_client, side)};
    event_add(side->listener, NULL);
}

ControlServer *control_server_new(const OfferContext *context, const Job *job,
                                  void (*on_join)(void *owner, int client), void *owner)
{
    ControlServer *control = NEW(ControlServer, context, job, on_join, owner,
                                 task_queue_new(context->ending->loop), .started = time(NULL));
    listen_on(control, &control->outside, control_listen(context->policy->storage.socket));
    return control;
}

void control_server_add_inside(ControlServer *control, int listener)
{
    listen_on(control, &control->inside, listener);
}

static void close_side(Side *side)
{
    if (side->listener == NULL)
        return;
    const int fd = event_get_fd(side->listener);
    event_free(side->listener);
    side->listener = NULL;
    close(fd);
}

typedef struct {
    ControlServer *control;
    Scope scope;
    int listener;
    Error error;
} Restoration;

static void restore_files(void *context)
{
    Restoration *restoration = context;
    const Policy *policy = restoration->control->context->policy;
    policy_record(policy, &restoration->scope, &restoration->error);
    if (access(policy->storage.socket, F_OK) != 0)
        restoration->listener = control_listen(policy->storage.socket);
}

static void on_restored(void *context)
{
    autofree Restoration *restoration = context;
    ControlServer *control = restoration->control;
    if (restoration->error.lines.count > 0)
        reporter_tell(control->context->reporter, "%s", restoration->error.lines.items[0]);
    if (restoration->listener >= 0) {
        close_side(&control->outside);
        listen_on(control, &control->outside, restoration->listener);
    }
    if (control->is_closed)
        control_server_close(control);
    scope_free(&restoration->scope);
    error_free(&restoration->error);
}

void control_server_restore(ControlServer *control)
{
    task_queue_add(control->requests,
                   (Task){NULL, restore_files, on_restored,
                          NEW(Restoration, control,
                              scope_copy_paths(&control->context->policy->scope), .listener = -1)});
}

void control_server_close(ControlServer *control)
{
    control->is_closed = true;
    unlink(control->context->policy->storage.socket);
    close_side(&control->outside);
    close_side(&control->inside);
}

void control_server_free(ControlServer *control)
{
    task_queue_free(control->requests);
    free(control);
}
