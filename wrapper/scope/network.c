#include "wrapper/scope/network.h"

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/keys.h"
#include "wrapper/scope/names.h"

static bool is_port(const Entry *entry)
{
    return entry->key == KEY_PUBLISH || entry->key == KEY_HOST_PORTS;
}

static Network stricter(Network a, Network b)
{
    return a == NETWORK_OPEN || b == NETWORK_OFF ? b : a;
}

static Network choose_mode(const Config *config, bool with_flags)
{
    Network chosen = NETWORK_OPEN;
    Network least = NETWORK_OPEN;
    EACH(entry, config) {
        /* Limiting hosts or ports means nothing on an open network. */
        if ((entry->key == KEY_ALLOW || is_port(entry)) && entry->origin.layer == LAYER_MANAGED)
            least = stricter(least, NETWORK_FILTER);
        if (entry->key != KEY_NETWORK_MODE ||
            (!with_flags && entry->origin.layer == LAYER_COMMAND_LINE))
            continue;
        const Network mode = (Network)name_find(network_names, NETWORK_COUNT, entry->value);
        if (layer_only_tightens(entry->origin.layer))
            least = stricter(least, mode);
        else
            chosen = mode;
    }
    return stricter(chosen, least);
}

/* host_rules_add() would compare each with all the others. */
static void add_new(HostRules *rules, Set *added, const Target *target, Origin origin)
{
    autofree char *text = target_format(target);
    if (set_add(added, text))
        PUSH(rules, (HostRule){*target, origin});
}

/* Where the policy lists hosts, a rule counts only as far as it lies within them. */
static void add_allowed(Filter *filter, Set *allowed, const Target *rule, Origin origin)
{
    if (filter_may_allow(filter, rule))
        add_new(&filter->allow, allowed, rule, origin);
    EACH(limit, &filter->limits) {
        Target common = target_includes_name(rule, &limit->target) ? limit->target : *rule;
        common.port = MAX(rule->port, limit->target.port);
        if (!filter_may_allow(filter, rule) && target_includes(rule, &common) &&
            target_includes(&limit->target, &common))
            add_new(&filter->allow, allowed, &common, origin);
    }
}

static bool add_limits(const Config *config, Filter *filter, Error *error)
{
    EACH(entry, config) {
        Target target;
        if (entry->key != KEY_ALLOW || entry->origin.layer != LAYER_MANAGED)
            continue;
        if (!target_parse(entry->value, &target))
            return fail(error, _("%s: \"%s\" is not a host"), entry->origin.source, entry->value);
        host_rules_add(&filter->limits, &target, entry->origin);
    }
    return true;
}

static void add_entry(const Entry *entry, Set *allowed, Scope *scope)
{
    Filter *filter = &scope->filter;
    if (is_port(entry) && entry->origin.layer != LAYER_MANAGED)
        ports_add(entry->key == KEY_PUBLISH ? &filter->published : &filter->host_ports,
                  (uint16_t)strtol(entry->value, NULL, 10));
    if (entry->key == KEY_ASK)
        filter->ask = text_equal(entry->value, "true") &&
                      (filter->ask || !layer_only_tightens(entry->origin.layer));
    if (entry->key != KEY_ALLOW && entry->key != KEY_DENY)
        return;

    Target target;
    if (!target_parse(entry->value, &target))
        scope_notice(scope, NOTICE_NO_HOST, entry->value);
    else if (entry->key == KEY_DENY)
        host_rules_add(&filter->deny, &target, entry->origin);
    else if (entry->origin.layer != LAYER_MANAGED)
        add_allowed(filter, allowed, &target, entry->origin);
}

bool network_check_port(const Config *config, const Entry *port, const char *home, Error *error)
{
    const Entry *cap = NULL;
    EACH(entry, config) {
        if (entry->key != port->key || entry->origin.layer != LAYER_MANAGED)
            continue;
        if (strtol(entry->value, NULL, 10) == strtol(port->value, NULL, 10))
            return true;
        cap = entry;
    }
    autofree char *origin = origin_describe(port->origin, home);
    return cap == NULL ||
           fail(error,
                _("cannot open port %s (%s): \"%s\" in the managed policy, %s, does not list it"),
                port->value, origin, keys[port->key].name, cap->origin.source);
}

static bool check_offline(const Config *config, Error *error)
{
    EACH(entry, config)
        if (entry->origin.layer == LAYER_COMMAND_LINE &&
            (entry->key == KEY_ALLOW || is_port(entry)))
            return fail(
                error, _("cannot open %s: the network is off, and that allows no host and no port"),
                entry->value);
    return true;
}

bool network_resolve(const Config *config, Scope *scope, Error *error)
{
    scope->network = choose_mode(config, true);
    if (scope->network != NETWORK_FILTER)
        return scope->network == NETWORK_OPEN || check_offline(config, error);

    scope->filter.ask = true;
    scope->filter.only_by_flag = choose_mode(config, false) == NETWORK_OPEN;
    if (!add_limits(config, &scope->filter, error))
        return false;
    autoset allowed = {0};
    EACH(entry, config) {
        if (is_port(entry) && !network_check_port(config, entry, scope->home, error))
            return false;
        add_entry(entry, &allowed, scope);
    }
    EACH(secret, &scope->secrets)
        EACH(host, &secret->hosts)
            add_allowed(&scope->filter, &allowed, &host->target, host->origin);
    EACH(port, &scope->filter.published)
        if (ports_have(&scope->filter.host_ports, *port))
            return fail(error, _("port %u cannot be both published and a host port"), *port);
    return true;
}
