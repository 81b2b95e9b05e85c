#include "wrapper/scope/filter.h"

#include "banner/catalogue.h"
#include "base/text.h"

enum {
    SUBNET_BITS = 64
};

static const HostRule *find_denial(const Filter *filter, const Target *target)
{
    EACH(rule, &filter->deny)
        if (target_includes_name(&rule->target, target) &&
            (rule->target.port == 0 || rule->target.port == target->port))
            return rule;
    return NULL;
}

/* An exact rule allows more than a wildcard, so it is preferred. */
static const HostRule *find_including(const HostRules *rules, const Target *target)
{
    const HostRule *found = NULL;
    EACH(rule, rules)
        if (target_includes(&rule->target, target) && (found == NULL || found->target.wildcard))
            found = rule;
    return found;
}

bool filter_may_allow(const Filter *filter, const Target *rule)
{
    return filter->limits.count == 0 || find_including(&filter->limits, rule) != NULL;
}

HostVerdict filter_decide(const Filter *filter, const Target *target)
{
    const HostRule *denial = find_denial(filter, target);
    const HostRule *allowance = find_including(&filter->allow, target);
    if (filter->gate_has_ended)
        return (HostVerdict){HOST_NO_GATE, NULL};
    if (filter->is_open)
        return (HostVerdict){HOST_ALLOWED, NULL};
    if (denial != NULL)
        return (HostVerdict){HOST_DENIED, denial};
    if (text_equal(target->name, "localhost") || text_ends(target->name, ".localhost"))
        return (HostVerdict){HOST_LOCAL, allowance};
    const Reach reach = target->is_address ? address_reach(&target->address) : REACH_PUBLIC;
    if (allowance != NULL && allowance->target.wildcard && reach != REACH_PUBLIC)
        return (HostVerdict){reach == REACH_LOCAL ? HOST_LOCAL : HOST_PRIVATE, allowance};
    if (allowance != NULL)
        return (HostVerdict){HOST_ALLOWED, allowance};
    if (!filter_may_allow(filter, target))
        return (HostVerdict){HOST_BEYOND_POLICY, NULL};
    return (HostVerdict){reach == REACH_LOCAL ? HOST_LOCAL : HOST_UNLISTED, NULL};
}

HostOutcome filter_decide_address(const Filter *filter, const Target *address, bool by_wildcard)
{
    const HostOutcome own = filter_decide(filter, address).outcome;
    if (own == HOST_ALLOWED || own == HOST_DENIED)
        return own;
    const Reach reach = address_reach(&address->address);
    if (reach == REACH_LOCAL)
        return HOST_LOCAL;
    return reach == REACH_PRIVATE && by_wildcard ? HOST_PRIVATE : HOST_ALLOWED;
}

HostOutcome filter_decide_near(const Filter *filter, const Target *address, const OwnAddresses *own)
{
    const HostRule *rule = find_including(&filter->allow, address);
    HostOutcome outcome = HOST_ALLOWED;
    if (rule == NULL || !target_is_any(&rule->target))
        return outcome;
    EACH(near, own) {
        if (memcmp(near, &address->address, sizeof(Address)) == 0)
            return HOST_LOCAL;
        /* In IPv6, the devices of a home or an office have public addresses. */
        if (address_ipv4(near) == NULL && address_within(&address->address, near, SUBNET_BITS))
            outcome = HOST_PRIVATE;
    }
    return outcome;
}

bool filter_allows_any(const Filter *filter)
{
    EACH(rule, &filter->allow)
        if (target_is_any(&rule->target))
            return true;
    return false;
}

HostOutcome filter_decide_name(const Filter *filter, const Target *target)
{
    Target asked = *target;
    asked.port = 443;
    HostOutcome best = filter_decide(filter, &asked).outcome;
    EACH(rule, &filter->allow) {
        asked.port = rule->target.port != 0 ? rule->target.port : 80;
        if (target_includes_name(&rule->target, target) &&
            filter_decide(filter, &asked).outcome == HOST_ALLOWED)
            best = HOST_ALLOWED;
    }
    return best;
}

char *filter_explain(HostOutcome outcome, const Target *target)
{
    const Target rule = target_as_rule(target);
    autofree char *written = target_format(&rule);
    autofree char *word = text_shell_word(written);
    if (outcome == HOST_NO_GATE)
        return xstrdup(
            _("The network gate has ended, so no host can be reached. Start the sandbox again."));
    if (outcome == HOST_DENIED)
        return xstrdup(_(
            "A rule in network.deny names it or its address, or it was revoked. Take that rule out, or undo the revocation with scopeshelf allow."));
    if (outcome == HOST_BEYOND_POLICY)
        return xstrdup(
            _("The managed policy does not list it. Only your administrator can change that."));
    if (outcome == HOST_LOCAL)
        return xasprintf(
            _("It leads to this machine or its link. For a server on this machine, start with --host-port %u and use localhost."),
            target->port);
    if (outcome == HOST_PRIVATE)
        return xasprintf(
            _("It leads to a private network, which no wildcard opens. To allow it, start with --allow-host %s"),
            word);
    return xasprintf(_("No rule allows it. To allow it, start with --allow-host %s"), word);
}

void host_rules_add(HostRules *rules, const Target *target, Origin origin)
{
    EACH(rule, rules)
        if (target_includes(&rule->target, target) && target_includes(target, &rule->target))
            return;
    PUSH(rules, (HostRule){*target, origin});
}

void host_rules_remove(HostRules *rules, const Target *target, bool only_live)
{
    size_t kept = 0;
    EACH(rule, rules)
        if (!target_includes(target, &rule->target) ||
            (only_live && rule->origin.layer != LAYER_LIVE))
            rules->items[kept++] = *rule;
    rules->count = kept;
}

List host_rules_format(const HostRules *rules)
{
    List texts = {0};
    EACH(rule, rules)
        list_take(&texts, target_format(&rule->target));
    return texts;
}

bool ports_remove(Ports *ports, uint16_t port)
{
    EACH(known, ports) {
        if (*known == port) {
            *known = ports->items[--ports->count];
            return true;
        }
    }
    return false;
}

bool ports_have(const Ports *ports, uint16_t port)
{
    EACH(known, ports)
        if (*known == port)
            return true;
    return false;
}

void ports_add(Ports *ports, uint16_t port)
{
    if (!ports_have(ports, port))
        PUSH(ports, port);
}

void filter_free(Filter *filter)
{
    free(filter->allow.items);
    free(filter->deny.items);
    free(filter->limits.items);
    free(filter->published.items);
    free(filter->host_ports.items);
    *filter = (Filter){0};
}
