#include "wrapper/supervisor/gate_reports.h"

#include "banner/catalogue.h"
#include "wrapper/supervisor/host_card.h"

enum {
    MAX_LOOKUPS = 64,
    MAX_SERVERS = 16,
    FIRST_EPHEMERAL_PORT = 32768,
    LAST_SEARCH_SECONDS = 8
};

/* A connection follows its lookup at once. If none does, it went to a port without a listener. */
static const struct timeval connection_timeout = {2, 0};

struct GateReports {
    const OfferContext *context;
    GateProcess *gate;
    struct event *overdue;
    List looked_up;
    struct event *search;
    time_t search_seconds; /* until the next one after this; 0 for none */
    Ports servers;         /* that have been named */
};

void gate_reports_tell_lookups(GateReports *reports)
{
    /* An unread message may report the very connection that a lookup is waiting for. */
    if (gate_process_has_messages(reports->gate)) {
        evtimer_add(reports->overdue, &connection_timeout);
        return;
    }
    const OfferContext *context = reports->context;
    autolist names = reports->looked_up;
    reports->looked_up = (List){0};
    Target target;
    EACH(name, &names) {
        if (!target_parse(*name, &target))
            continue;
        if (filter_decide_name(&context->policy->scope.filter, &target) == HOST_ALLOWED)
            refusals_hint_at_port(context->refusals, &target);
        else
            refusals_add_host(context->refusals, &target, HOST_UNLISTED, false);
    }
}

static void on_overdue(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    gate_reports_tell_lookups(context);
}

static void on_refusal(void *owner, const Target *target, HostOutcome reported, int client)
{
    GateReports *reports = owner;
    const OfferContext *context = reports->context;
    const Filter *filter = &context->policy->scope.filter;
    list_remove(&reports->looked_up, target->name);
    if (target->port != 0 && reported == HOST_UNLISTED) {
        /* The gate may not have the latest rules yet, so the decision is made again here. */
        const HostOutcome outcome = filter_decide(filter, target).outcome;
        if (outcome == HOST_UNLISTED)
            host_card_ask(context, target, client, true);
        else
            control_answer(client, outcome == HOST_ALLOWED ? ANSWER_WILDCARD : ANSWER_NO, NULL);
        return;
    }
    const bool got_address =
        target->port == 0 && (reported == HOST_ALLOWED ||
                              (reported == HOST_UNLISTED && gate_process_asks(reports->gate)));
    if (got_address && reports->looked_up.count < MAX_LOOKUPS) {
        list_add(&reports->looked_up, target->name);
        evtimer_add(reports->overdue, &connection_timeout);
    } else if (reported != HOST_ALLOWED) {
        refusals_add_host(context->refusals, target, reported, false);
    }
    reporter_answer(context->reporter, client, ANSWER_NO, NULL);
}

/* A port that the kernel has picked is one that nobody will type into a browser. */
static void on_server(void *owner, uint16_t port)
{
    GateReports *reports = owner;
    const Filter *filter = &reports->context->policy->scope.filter;
    if (port >= FIRST_EPHEMERAL_PORT || ports_have(&filter->published, port) ||
        ports_have(&filter->host_ports, port) || ports_have(&reports->servers, port) ||
        reports->servers.count == MAX_SERVERS)
        return;
    ports_add(&reports->servers, port);
    reporter_tell(
        reports->context->reporter,
        _("a server listens on port %u inside; to reach it: scopeshelf allow --publish %u --id %d"),
        port, port, (int)getpid());
}

static void on_search(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    GateReports *reports = context;
    gate_process_find_servers(reports->gate);
    if (reports->search_seconds > 0)
        evtimer_add(reports->search, &(struct timeval){.tv_sec = reports->search_seconds});
    reports->search_seconds =
        reports->search_seconds < LAST_SEARCH_SECONDS ? 2 * reports->search_seconds : 0;
}

void gate_reports_expect_server(GateReports *reports)
{
    if (reports->gate != NULL && !evtimer_pending(reports->search, NULL))
        evtimer_add(reports->search, &(struct timeval){.tv_usec = 400000});
}

static void on_fault(void *owner, const Target *target, SecretFault fault)
{
    const GateReports *reports = owner;
    autofree char *text = secret_explain(fault, target);
    autofree char *host = target_format(target);
    reporter_tell(reports->context->reporter, "%s", text);
    reporter_log(reports->context->reporter, "key", host, text);
}

static void on_death(void *owner)
{
    const GateReports *reports = owner;
    reporter_tell(reports->context->reporter, "%s",
                  _("the network gate has ended, so the network is closed until you start again"));
}

GateReports *gate_reports_new(const OfferContext *context, GateProcess *gate)
{
    GateReports *reports = NEW(GateReports, context, .gate = gate);
    reports->overdue = evtimer_new(context->ending->loop, on_overdue, reports);
    if (gate != NULL)
        gate_process_read(gate, context->ending->loop,
                          (GateEvents){on_refusal, on_server, on_fault, on_death, reports});
    /* Output that bypasses the terminal gives no sign, so the first seconds are searched anyway. */
    reports->search = evtimer_new(context->ending->loop, on_search, reports);
    if (!isatty(STDOUT_FILENO)) {
        reports->search_seconds = 1;
        gate_reports_expect_server(reports);
    }
    return reports;
}

void gate_reports_free(GateReports *reports)
{
    event_free(reports->overdue);
    event_free(reports->search);
    free(reports->servers.items);
    free(reports);
}
