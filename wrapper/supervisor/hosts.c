/* What the supervisor does when the gate finds no rule for a host. */
#include <sys/param.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "wrapper/scope/domain.h"
#include "wrapper/supervisor/state.h"

enum {
    MOST_LOOKUPS = 64,
    MOST_NAMED = 6
};

static const Origin live = {LAYER_LIVE, NULL};

/* A connection follows its lookup at once. If none does, it went to a port without a listener. */
static const struct timeval connection_patience = {2, 0};

static void add_rule(Choice *choice, const Target *rule)
{
    autofree char *text = target_format(rule);
    config_add(&choice->grants, KEY_ALLOW, text, live);
}

static void offer_rule(const Scope *scope, Question *question, const Target *rule,
                       bool with_subdomains)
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
        char *text = saves ? xasprintf(_("Allow %s, and save that in %s"), what, scope->launcher)
                           : xasprintf(_("Allow %s for this shell"), what);
        Choice *choice = question_offer(question, text, DOES_GRANT | (saves ? DOES_SAVE : 0),
                                        with_subdomains ? ANSWER_DOMAIN : ANSWER_HOST);
        add_rule(choice, rule);
        if (with_subdomains)
            add_rule(choice, &below);
    }
}

static char *describe_open(const Filter *filter)
{
    autolist hosts = host_rules_format(&filter->allow);
    autofree char *first = list_join(&(List){hosts.items, MIN(hosts.count, MOST_NAMED)}, ", ");
    if (hosts.count == 0)
        return xstrdup(_("No host is open yet."));
    return hosts.count > MOST_NAMED
               ? xasprintf(_("Already open: %s and %zu more"), first, hosts.count - MOST_NAMED)
               : xasprintf(_("Already open: %s"), first);
}

static void finish(Supervisor *supervisor, const Question *question, const Choice *choice,
                   bool denied)
{
    if (choice == NULL)
        refusals_host(supervisor, &question->target, HOST_UNLISTED, denied);
}

void hosts_ask(Supervisor *supervisor, const Target *target, int line, bool for_connection)
{
    const Scope *scope = supervisor->launch->scope;
    const Target rule = target_as_rule(target);
    autofree char *subject = target_format(&rule);
    if (questions_join(supervisor, subject, line))
        return;
    const char *objection =
        scope->filter.ask ? questions_objection(supervisor, subject) : _("asking is switched off");
    if (objection != NULL) {
        refusals_host(supervisor, target, HOST_UNLISTED, false);
        control_answer(supervisor, line, ANSWER_NO, objection);
        return;
    }

    Question question = {_("a program in the sandbox wants to reach"), steal(&subject),
                         .target = *target, .finish = finish};
    list_take(&question.notes, describe_open(&scope->filter));
    if (scope->launcher != NULL && scope->filter.only_by_flag)
        list_take(&question.notes,
                  xasprintf(_("Without --allow-host, %s has an open network, whatever is saved."),
                            scope->launcher));
    if (for_connection)
        question_offer(&question, xstrdup(_("Allow this host once")), 0, ANSWER_HOST);
    offer_rule(scope, &question, filter_may_allow(&scope->filter, &rule) ? &rule : target, false);
    Target domain;
    if (domain_of(target, &domain))
        offer_rule(scope, &question, &domain, true);
    questions_ask(supervisor, question, line);
}

void hosts_tell_lookups(Supervisor *supervisor)
{
    /* That may be of the connection that is waited for. */
    if (gatekeeper_has_news(supervisor->gate)) {
        evtimer_add(supervisor->refusals.overdue, &connection_patience);
        return;
    }
    autolist names = supervisor->refusals.looked_up;
    supervisor->refusals.looked_up = (List){0};
    Target target;
    EACH(name, &names) {
        if (!target_parse(*name, &target))
            continue;
        if (filter_decide_name(&supervisor->launch->scope->filter, &target) == HOST_ALLOWED)
            refusals_port(supervisor, &target);
        else
            refusals_host(supervisor, &target, HOST_UNLISTED, false);
    }
}

static void on_refusal(void *context, const Target *target, HostOutcome claimed, int line)
{
    Supervisor *supervisor = context;
    const Filter *filter = &supervisor->launch->scope->filter;
    List *looked_up = &supervisor->refusals.looked_up;
    list_remove(looked_up, target->name);

    if (target->port != 0 && claimed == HOST_UNLISTED) {
        /* The gate may not have the latest rules yet, and its word alone opens no question. */
        const HostVerdict verdict = filter_decide(filter, target);
        if (verdict.outcome == HOST_UNLISTED)
            hosts_ask(supervisor, target, line, true);
        else
            control_answer(supervisor, line,
                           verdict.outcome == HOST_ALLOWED ? ANSWER_DOMAIN : ANSWER_NO, NULL);
        return;
    }
    const bool has_address =
        target->port == 0 && (claimed == HOST_ALLOWED || (claimed == HOST_UNLISTED && filter->ask &&
                                                          supervisor->job.terminal != NULL));
    if (has_address && looked_up->count < MOST_LOOKUPS) {
        list_add(looked_up, target->name);
        evtimer_add(supervisor->refusals.overdue, &connection_patience);
    } else if (claimed != HOST_ALLOWED) {
        refusals_host(supervisor, target, claimed, false);
    }
    control_answer(supervisor, line, ANSWER_NO, NULL);
}

static void on_death(void *context)
{
    tell(context, "%s",
         _("the network gate has ended, so the network is closed until you start again"));
}

GateEvents hosts_events(Supervisor *supervisor)
{
    return (GateEvents){on_refusal, on_death, supervisor};
}
