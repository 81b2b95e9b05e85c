#include "wrapper/supervisor/host_card.h"

#include "banner/catalogue.h"
#include "wrapper/scope/domain.h"

enum {
    MAX_NAMED = 6
};

static void add_rule(Choice *choice, const Target *rule)
{
    autofree char *text = target_format(rule);
    config_add(&choice->order.entries, KEY_ALLOW, text, LIVE_ORIGIN);
}

static void offer_rule(const Scope *scope, Offer *offer, const Target *rule, bool with_subdomains)
{
    Target below = *rule;
    below.wildcard = true;
    if (!filter_may_allow(&scope->filter, rule) ||
        (with_subdomains && !filter_may_allow(&scope->filter, &below)))
        return;
    autofree char *name = target_format(rule);
    autofree char *what =
        with_subdomains ? xasprintf(_("all of %s"), name) : xstrdup(_("this host"));
    for (int saves = 0; saves <= (scope->launcher != NULL); saves++) {
        Choice choice = {.order.actions = GRANTS_ALLOW | (saves ? GRANTS_SAVE : 0),
                         .answer = with_subdomains ? ANSWER_WILDCARD : ANSWER_YES};
        add_rule(&choice, rule);
        if (with_subdomains)
            add_rule(&choice, &below);
        offer_add(offer,
                  saves ? xasprintf(_("Allow %s, and save that in %s"), what, scope->launcher)
                        : xasprintf(_("Allow %s for this shell"), what),
                  choice);
    }
}

static char *describe_open(const Filter *filter)
{
    autolist hosts = host_rules_format(&filter->allow);
    autofree char *first = list_join(&(List){hosts.items, MIN(hosts.count, MAX_NAMED)}, ", ");
    if (hosts.count == 0)
        return xstrdup(_("No host is open yet."));
    return hosts.count > MAX_NAMED
               ? xasprintf(_("Already open: %s and %zu more"), first, hosts.count - MAX_NAMED)
               : xasprintf(_("Already open: %s"), first);
}

void host_card_ask(const OfferContext *context, const Target *target, int client,
                   bool for_connection)
{
    const Scope *scope = &context->policy->scope;
    const Target rule = target_as_rule(target);
    autofree char *subject = target_format(&rule);
    if (cards_join(context->cards, subject, client))
        return;
    const char *objection =
        scope->filter.ask ? offer_objection(context, subject) : _("asking is switched off");
    if (objection != NULL) {
        refusals_add_host(context->refusals, target, HOST_UNLISTED, false);
        reporter_answer(context->reporter, client, ANSWER_NO, objection);
        return;
    }

    Offer offer = {{_("a program in the sandbox wants to reach"), .subject = steal(&subject)},
                   .host = *target};
    list_take(&offer.question.notes, describe_open(&scope->filter));
    if (scope->launcher != NULL && scope->filter.only_by_flag)
        list_take(&offer.question.notes,
                  xasprintf(_("Without --allow-host, %s has an open network, whatever is saved."),
                            scope->launcher));
    if (for_connection)
        offer_add(&offer, xstrdup(_("Allow this host once")), (Choice){.answer = ANSWER_YES});
    offer_rule(scope, &offer, filter_may_allow(&scope->filter, &rule) ? &rule : target, false);
    Target domain;
    if (domain_of(target, &domain))
        offer_rule(scope, &offer, &domain, true);
    offer_ask(context, offer, client);
}
