#include "wrapper/supervisor/offer.h"

#include "banner/catalogue.h"
#include "base/path.h"

typedef struct {
    const OfferContext *context;
    Offer offer;
    const Choice *choice; /* from here on, set once it is answered */
    char *subject;
    char *text;
    Clients clients;
    bool was_refused;
} Asked;

void offer_add(Offer *offer, char *text, Choice choice)
{
    choice.order.actions |= GRANTS_BY_CARD;
    list_take(&offer->question.choices, text);
    PUSH(offer, choice);
}

/* The first choice of a card for a path is that path alone. */
static bool is_obsolete(const Question *question)
{
    const Asked *asked = question->context;
    const Scope *scope = &asked->context->policy->scope;
    if (asked->offer.host.port != 0)
        return filter_decide(&scope->filter, &asked->offer.host).outcome == HOST_ALLOWED;
    const GrantOrder *first = &asked->offer.items[0].order;
    const Zone zone = scope_decide(scope, first->entries.items[0].value).zone;
    return first->actions & GRANTS_ALLOW &&
           (first->entries.items[0].key == KEY_WRITABLE ? zone_is_writable
                                                        : zone_is_readable)(zone);
}

static void conclude(Asked *asked, Answer answer, const char *text)
{
    const OfferContext *context = asked->context;
    EACH(client, &asked->clients)
        reporter_answer(context->reporter, *client, answer, text);
    if (asked->offer.ends_loop)
        ending_set(context->ending, context->ending->status);
    EACH(choice, &asked->offer)
        config_free(&choice->order.entries);
    free(asked->offer.items);
    free(asked->clients.items);
    free(asked->subject);
    free(asked->text);
    free(asked);
}

static void note_refusal(const Asked *asked, bool by_user)
{
    if (asked->offer.host.port != 0)
        refusals_add_host(asked->context->refusals, &asked->offer.host, HOST_UNLISTED, by_user);
}

void offer_add_restart(const OfferContext *context, Offer *offer, const Entry *grant,
                       FileId checked, const char *what)
{
    Choice choice = {{.checked = checked}, .restarts = true, .answer = ANSWER_NO};
    config_add(&choice.order.entries, grant->key, grant->value, grant->origin);
    offer_add(offer, xasprintf(_("Restart this shell with %s"), what), choice);
    autolist names = sandbox_programs(context->sandbox);
    autofree char *joined = list_join(&names, ", ");
    autofree char *note = xasprintf(_("A restart ends: %.200s"), joined);
    list_add_new(&offer->question.notes, note);
}

/* Only trying shows whether this macOS honours a live grant. The programs wait on meanwhile. */
static void ask_for_restart(Asked *asked)
{
    const OfferContext *context = asked->context;
    const GrantOrder *order = &asked->choice->order;
    autofree char *shown =
        path_abbreviate(order->entries.items[0].value, context->policy->scope.home);
    Offer offer = {.question = {_("the path needs a restart"), .subject = xstrdup(asked->subject)}};
    offer_add_restart(context, &offer, order->entries.items, order->checked, shown);
    offer_ask(context, offer, asked->clients.items[0]);
    for (size_t i = 1; i < asked->clients.count; i++)
        if (!cards_join(context->cards, asked->subject, asked->clients.items[i]))
            control_answer(asked->clients.items[i], ANSWER_NO, NULL);
    asked->clients.count = 0;
}

static void on_carried_out(void *context, const Error *error)
{
    Asked *asked = context;
    const OfferContext *parts = asked->context;
    if (error->lines.count > 0) {
        reporter_tell(parts->reporter, "%s", error->lines.items[0]);
        note_refusal(asked, false);
        if (asked->was_refused && sandbox_system == SYSTEM_MACOS && asked->clients.count > 0 &&
            offer_objection(parts, asked->subject) == NULL)
            ask_for_restart(asked);
        conclude(asked, ANSWER_NO, error->lines.items[0]);
    } else {
        if (asked->choice->restarts) {
            config_append(parts->ending->restart, &asked->choice->order.entries);
            ending_hang_up(parts->ending, SIGHUP);
        }
        reporter_log(parts->reporter, "allowed", asked->subject, asked->text);
        conclude(asked, asked->choice->answer, asked->text);
    }
    cards_review(parts->cards);
}

static void on_answer(Question *question, int answer)
{
    Asked *asked = question->context;
    if (answer == CARD_DENIED || answer == CARD_UNANSWERED) {
        note_refusal(asked, answer == CARD_DENIED);
        conclude(asked, ANSWER_NO, NULL);
        return;
    }
    asked->clients = question->clients;
    question->clients = (Clients){0};
    if (answer == CARD_OBSOLETE) {
        reporter_log(asked->context->reporter, "allowed", question->subject, NULL);
        conclude(asked, ANSWER_WILDCARD, NULL);
        return;
    }
    asked->offer.items[answer].order.was_refused = &asked->was_refused;
    asked->choice = &asked->offer.items[answer];
    asked->subject = xstrdup(question->subject);
    asked->text = xstrdup(question->choices.items[answer]);
    grants_change(asked->context->grants, &asked->choice->order, on_carried_out, asked);
}

void offer_ask(const OfferContext *context, Offer offer, int client)
{
    offer.question.on_answer = on_answer;
    offer.question.is_obsolete = is_obsolete;
    offer.question.context = NEW(Asked, context, .offer = offer);
    cards_ask(context->cards, offer.question, client);
}

const char *offer_objection(const OfferContext *context, const char *subject)
{
    return context->ending->exited ? _("there is no terminal to ask on")
                                   : cards_objection(context->cards, subject);
}
