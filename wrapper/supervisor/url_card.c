#include "wrapper/supervisor/url_card.h"

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/desktop/window.h"
#include "wrapper/scope/url.h"

typedef struct {
    const OfferContext *context;
    TaskQueue *queue;
    char *text;
    Url url; /* its callback is 0 unless that is to be published */
    Clients clients;
    Error error;
} Request;

static void conclude(void *context)
{
    autofree Request *request = context;
    Reporter *reporter = request->context->reporter;
    const char *cause = request->error.lines.count > 0 ? request->error.lines.items[0] : NULL;
    /* The rest of the address may hold a token. */
    if (cause == NULL && request->clients.items != NULL)
        reporter_log(reporter, "allowed", request->url.host.name, _("in the browser"));
    EACH(client, &request->clients)
        reporter_answer(reporter, *client, cause ? ANSWER_NO : ANSWER_YES, cause);
    free(request->clients.items);
    free(request->text);
    error_free(&request->error);
}

static void open_browser(void *context)
{
    Request *request = context;
    window_open_url(request->context->policy->input.machine, request->text, &request->error);
}

static void on_published(void *context, const Error *error)
{
    Request *request = context;
    list_extend(&request->error.lines, &error->lines);
    if (error->lines.count > 0) {
        conclude(request);
        return;
    }
    task_queue_add(request->queue, (Task){NULL, open_browser, conclude, request});
}

static void on_answer(Question *question, int answer)
{
    Request *request = question->context;
    if (answer < 0) {
        conclude(request);
        return;
    }
    request->clients = question->clients;
    question->clients = (Clients){0};
    autofree char *number = xasprintf("%u", request->url.callback);
    Entry port = {KEY_PUBLISH, number, LIVE_ORIGIN};
    if (request->url.callback != 0)
        grants_change(request->context->grants,
                      &(GrantOrder){GRANTS_ALLOW | GRANTS_BY_CARD, .entries = {&port, 1}},
                      on_published, request);
    else
        task_queue_add(request->queue, (Task){NULL, open_browser, conclude, request});
}

static const char *objection_to(const OfferContext *context, const char *text, Url *url)
{
    const Scope *scope = &context->policy->scope;
    if (!url_parse(text, url))
        return _("it is no plain http or https address");
    if (scope->network == NETWORK_OFF)
        return _("the network is off");
    const HostOutcome outcome = filter_decide(&scope->filter, &url->host).outcome;
    return outcome == HOST_DENIED || outcome == HOST_BEYOND_POLICY
               ? _("the network rules forbid its host")
               : offer_objection(context, text);
}

void url_card_ask(const OfferContext *context, TaskQueue *queue, const char *text, int client)
{
    const Policy *policy = context->policy;
    const Filter *filter = &policy->scope.filter;
    if (cards_join(context->cards, text, client))
        return;
    Url url;
    const char *objection = objection_to(context, text, &url);
    if (objection != NULL) {
        control_answer(client, ANSWER_NO, objection);
        return;
    }
    if (policy->scope.network != NETWORK_FILTER || policy->backend.shares_loopback ||

        ports_have(&filter->host_ports, url.callback))
        url.callback = 0;
    Question question = {_("a program in the sandbox wants your browser to open"), xstrdup(text),
                         .on_answer = on_answer,
                         .context = NEW(Request, context, queue, xstrdup(text), .url = url)};
    list_take(&question.choices,
              url.callback == 0 ? xasprintf(_("Open it at %s"), url.host.name)
                                : xasprintf(_("Open it at %s, and publish port %u for %d minutes"),
                                            url.host.name, url.callback, GRANTS_LEASE_MINUTES));
    cards_ask(context->cards, question, client);
}
