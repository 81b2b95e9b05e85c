#include "wrapper/supervisor/rerun_card.h"

#include "banner/catalogue.h"
#include "wrapper/policy/live.h"

enum {
    MAX_OFFERED = 6
};

static bool may_offer(const Policy *policy, const Entry *grant)
{
    AUTO(error_free) Error ignored = {0};
    autoproposal proposal = {0};
    return grant->key == KEY_ALLOW
               ? policy->scope.filter.ask
               : policy_propose(policy, &policy->scope, grant, &proposal, &ignored);
}

static void add_choice(Offer *offer, char *text, unsigned actions, const Config *grants)
{
    Choice choice = {.order.actions = actions, .restarts = true};
    config_append(&choice.order.entries, grants);
    offer_add(offer, text, choice);
}

bool rerun_card_ask(const OfferContext *context, const Terminal *terminal)
{
    const Policy *policy = context->policy;
    /* Input from a pipe or a file is used up, and output to one has been closed. */
    bool on_terminal = cards_have_terminal(context->cards);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        on_terminal = on_terminal && terminal_is_on(terminal, fd);
    if (policy_is_for_shell(policy) || context->ending->status == 0 || !on_terminal ||
        cards_are_muted(context->cards))
        return false;

    autoconfig refused = {0};
    autolist hints = {0};
    autoconfig grants = {0};
    autolist arguments = {0};
    refusals_list_grants(context->refusals, &refused, &hints);
    for (size_t i = 0; i < refused.count && grants.count < MAX_OFFERED; i++) {
        if (!may_offer(policy, &refused.items[i]))
            continue;
        config_add(&grants, refused.items[i].key, refused.items[i].value, LIVE_ORIGIN);
        list_add(&arguments, hints.items[i]);
    }
    if (grants.count == 0)
        return false;

    Offer offer = {
        .question = {_("the command has failed, and was refused what these would allow:"),
                     .subject = list_join(&arguments, " ")}};
    offer.ends_loop = true;
    add_choice(&offer, xstrdup(_("Run it again with these")), 0, &grants);
    if (policy->scope.launcher != NULL)
        add_choice(&offer,
                   xasprintf(_("Save these in %s, and run it again"), policy->scope.launcher),
                   GRANTS_SAVE, &grants);
    offer_ask(context, offer, -1);
    return true;
}
