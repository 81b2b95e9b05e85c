#include "wrapper/supervisor/offer.h"

#include "banner/catalogue.h"

typedef struct {
    const OfferContext *context;
    Offer offer;
    const Choice *choice; /* from here on, set once it is answered */
    char *subject;
    char *text;
    Clients clients;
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

static void on_carried_out(void *context, const Error *error)
{
    Asked *asked = context;
    const OfferContext *parts = asked->context;
    if (error->lines.count > 0) {
        reporter_tell(parts->reporter, "%s", error->lines.items[0]);
        note_refusal(asked, false);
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
