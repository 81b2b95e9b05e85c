/* The supervisor's two sockets; see line.h. */
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/serial.h"
#include "wrapper/supervisor/line.h"
#include "wrapper/supervisor/state.h"

enum {
    OUTSIDE,
    INSIDE,
    MOST_CLIENTS = 32
};

static const struct timeval client_patience = {2, 0};

static void on_answered(struct bufferevent *stream, void *context)
{
    Supervisor *supervisor = context;
    supervisor->lines.answering--;
    bufferevent_free(stream);
}

static void on_not_answered(struct bufferevent *stream, short what, void *context)
{
    (void)what;
    on_answered(stream, context);
}

void control_answer(Supervisor *supervisor, int line, Answer answer, const char *text)
{
    autofree char *whole = xasprintf("?%s", text ? text : "");
    const size_t length = strlen(whole);
    *whole = (char)answer;
    const ssize_t sent =
        evutil_make_socket_nonblocking(line) == 0 ? send(line, whole, length, MSG_NOSIGNAL) : -1;
    if (sent < 0 || (size_t)sent == length || supervisor->lines.answering >= MOST_CLIENTS) {
        close(line);
        return;
    }
    struct bufferevent *stream =
        bufferevent_socket_new(supervisor->loop, line, BEV_OPT_CLOSE_ON_FREE);
    supervisor->lines.answering++;
    bufferevent_setcb(stream, NULL, on_answered, on_not_answered, supervisor);
    bufferevent_set_timeouts(stream, NULL, &client_patience);
    bufferevent_write(stream, whole + sent, length - (size_t)sent);
}

static void serve_scope(Supervisor *supervisor, char *argument, int line)
{
    (void)argument;
    autojson *json = scope_to_json(supervisor->launch->scope);
    cJSON_AddNumberToObject(json, "started", (double)supervisor->lines.started);
    autofree char *text = cJSON_PrintUnformatted(json);
    control_answer(supervisor, line, ANSWER_HOST, text);
}

/* Takes the ":ro" off a path. */
static Key key_of(char *argument)
{
    if (*argument != '/')
        return KEY_ALLOW;
    if (!text_ends(argument, ":ro"))
        return KEY_WRITABLE;
    argument[strlen(argument) - strlen(":ro")] = '\0';
    return KEY_READ_ONLY;
}

static void serve_request(Supervisor *supervisor, char *argument, int line)
{
    const Scope *scope = supervisor->launch->scope;
    const Key key = key_of(argument);
    Target target;
    if (key != KEY_ALLOW) {
        paths_ask(supervisor, argument, key == KEY_WRITABLE, line);
    } else if (!target_parse(argument, &target) || target.wildcard) {
        control_answer(supervisor, line, ANSWER_NO, _("it is neither a path nor a host"));
    } else if (scope->network != NETWORK_FILTER) {
        control_answer(supervisor, line, scope->network == NETWORK_OPEN ? ANSWER_HOST : ANSWER_NO,
                       scope->network == NETWORK_OPEN ? NULL : _("the network is off"));
    } else {
        target.port = target.port != 0 ? target.port : 443;
        const HostOutcome outcome = filter_decide(&scope->filter, &target).outcome;
        autofree char *reason = filter_explain(outcome, &target);
        if (outcome == HOST_UNLISTED)
            hosts_ask(supervisor, &target, line, false);
        else
            control_answer(supervisor, line, outcome == HOST_ALLOWED ? ANSWER_HOST : ANSWER_NO,
                           reason);
    }
}

static void conclude(Supervisor *supervisor, int line, const char *event, const char *subject,
                     Error *error)
{
    autofree char *text = list_join(&error->lines, "\n");
    if (error->lines.count == 0)
        supervisor_log(supervisor, event, subject, NULL);
    control_answer(supervisor, line, error->lines.count == 0 ? ANSWER_HOST : ANSWER_NO, text);
    error_free(error);
    questions_review(supervisor);
}

static void serve_allow(Supervisor *supervisor, char *argument, int line)
{
    Error error = {0};
    grants_add(supervisor, &(Entry){key_of(argument), argument, {LAYER_LIVE, NULL}}, NULL, &error);
    conclude(supervisor, line, "allowed", argument, &error);
}

static void serve_revoke(Supervisor *supervisor, char *argument, int line)
{
    Error error = {0};
    Target rule;
    if (key_of(argument) != KEY_ALLOW)
        grants_revoke_path(supervisor, argument, &error);
    else if (target_parse(argument, &rule))
        grants_revoke_host(supervisor, &rule, &error);
    else
        fail(&error, _("\"%s\" is not a host"), argument);
    conclude(supervisor, line, "revoked", argument, &error);
}

static const struct {
    const char *verb;
    int side;
    void (*serve)(Supervisor *supervisor, char *argument, int line);
} verbs[] = {
    {"scope ", INSIDE, serve_scope},    {"request ", INSIDE, serve_request},
    {"scope ", OUTSIDE, serve_scope},   {"allow ", OUTSIDE, serve_allow},
    {"revoke ", OUTSIDE, serve_revoke},
};

static void serve(Supervisor *supervisor, int side, int line)
{
    char request[LINE_LONGEST] = "";
    supervisor->lines.listening[side]--;
    if (recv(line, request, sizeof request - 1, 0) > 0 && !supervisor->exited) {
        for (size_t i = 0; i < COUNT(verbs); i++) {
            if (verbs[i].side == side && text_starts(request, verbs[i].verb)) {
                verbs[i].serve(supervisor, request + strlen(verbs[i].verb), line);
                return;
            }
        }
    }
    close(line);
}

static void on_outside_request(evutil_socket_t line, short what, void *context)
{
    (void)what;
    serve(context, OUTSIDE, line);
}

static void on_inside_request(evutil_socket_t line, short what, void *context)
{
    (void)what;
    serve(context, INSIDE, line);
}

static void on_client(evutil_socket_t listener, short what, void *context)
{
    (void)what;
    Supervisor *supervisor = context;
    Lines *lines = &supervisor->lines;
    const int side =
        lines->listeners[OUTSIDE] != NULL && listener == event_get_fd(lines->listeners[OUTSIDE])
            ? OUTSIDE
            : INSIDE;
    int line = accept(listener, NULL, NULL);
    /* The folder is blocked, but a sandbox with another XDG_STATE_HOME does not know of it. */
    if (line < 0 || lines->listening[side] >= MOST_CLIENTS ||
        (side == OUTSIDE && !sandbox_peer_is_free(line)) ||
        evutil_make_socket_nonblocking(line) != 0 || evutil_make_socket_closeonexec(line) != 0) {
        close_descriptor(&line);
        return;
    }
    lines->listening[side]++;
    event_base_once(supervisor->loop, line, EV_READ,
                    side == OUTSIDE ? on_outside_request : on_inside_request, supervisor,
                    &client_patience);
}

static void listen_on(Supervisor *supervisor, int side, int listener)
{
    struct event **event = &supervisor->lines.listeners[side];
    if (listener < 0 || *event != NULL || evutil_make_socket_nonblocking(listener) != 0) {
        close_descriptor(&listener);
        return;
    }
    *event = event_new(supervisor->loop, listener, EV_READ | EV_PERSIST, on_client, supervisor);
    event_add(*event, NULL);
}

void control_begin(Supervisor *supervisor)
{
    autofree char *folder = line_folder(supervisor->launch->host);
    supervisor->lines.started = time(NULL);
    supervisor->lines.path = xasprintf("%s/%d", folder, getpid());
    listen_on(supervisor, OUTSIDE, line_listen(supervisor->lines.path));
}

void control_serve_inside(Supervisor *supervisor, int listener)
{
    listen_on(supervisor, INSIDE, listener);
}

void control_end(Supervisor *supervisor)
{
    Lines *lines = &supervisor->lines;
    unlink(lines->path);
    free(lines->path);
    for (int side = OUTSIDE; side <= INSIDE; side++) {
        if (lines->listeners[side] == NULL)
            continue;
        const int fd = event_get_fd(lines->listeners[side]);
        event_free(lines->listeners[side]);
        close(fd);
    }
}
