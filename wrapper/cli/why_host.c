#include "wrapper/cli/why_host.h"

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/cli/report.h"
#include "wrapper/gate/client.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/upstream_proxy.h"
#include "wrapper/scope/names.h"
#include "wrapper/scope/serial.h"

typedef struct {
    Target target;
    bool reachable;
    HostVerdict verdict; /* under the filter */
} Judgement;

/* Also an address as it is copied from a browser or an error message. */
static bool read_subject(const char *subject, Target *target)
{
    const char *start = strstr(subject, "://") ? strstr(subject, "://") + strlen("://") : subject;
    autofree char *authority = xstrndup(start, strcspn(start, "/?#"));
    if (!target_parse(authority, target) || target->wildcard)
        return false;
    if (target->port == 0)
        target->port = text_starts(subject, "http:") ? 80 : 443;
    return true;
}

/* As the gate would, this looks a name up only once it is allowed. */
static HostVerdict decide(const Machine *machine, const Filter *filter, const Target *target,
                          bool inside)
{
    HostVerdict verdict = filter_decide(filter, target);
    AUTO(error_free) Error ignored = {0};
    autoupstream upstream = {0};
    if (inside) {
        gate_ask(target, &verdict.outcome);
    } else if (verdict.outcome == HOST_ALLOWED &&
               upstream_proxies_read(&machine->environment, &upstream, &ignored) &&
               upstream_proxy_choose(&upstream, target, true) == NULL) {
        Addresses addresses = lookup(target);
        verdict.outcome =
            addresses_filter(&addresses, filter, target->port, verdict.rule->target.wildcard);
    }
    return verdict;
}

static Judgement find(const Invocation *invocation, const Scope *scope, bool inside, bool *valid)
{
    Judgement judgement = {.reachable = scope->network == NETWORK_OPEN};
    *valid =
        scope->network != NETWORK_FILTER || read_subject(invocation->subject, &judgement.target);
    if (scope->network != NETWORK_FILTER || !*valid)
        return judgement;
    judgement.verdict = decide(invocation->machine, &scope->filter, &judgement.target, inside);
    const Addresses loopback = loopback_addresses();
    const bool is_loopback =
        text_equal(judgement.target.name, "localhost") ||
        memcmp(&judgement.target.address, &loopback.items[0], sizeof(Address)) == 0 ||
        memcmp(&judgement.target.address, &loopback.items[1], sizeof(Address)) == 0;
    judgement.reachable =
        judgement.verdict.outcome == HOST_ALLOWED ||
        (is_loopback && ports_have(&scope->filter.host_ports, judgement.target.port));
    return judgement;
}

static char *describe_rule(const Scope *scope, const Judgement *judgement)
{
    const HostRule *rule = judgement->verdict.rule;
    if (judgement->reachable && judgement->verdict.outcome != HOST_ALLOWED)
        return xasprintf("network.hostPorts: %u", judgement->target.port);
    if (rule == NULL)
        return xasprintf("network.mode: %s", network_names[scope->network].json);
    const bool denies = rule >= scope->filter.deny.items &&
                        rule < scope->filter.deny.items + scope->filter.deny.count;
    autofree char *written = target_format(&rule->target);
    autofree char *origin = origin_describe(rule->origin, scope->home);
    return xasprintf("network.%s: %s (%s)", denies ? "deny" : "allow", written, origin);
}

int why_host(const Invocation *invocation, const Scope *scope, bool inside, Error *error)
{
    bool valid;
    const Judgement judgement = find(invocation, scope, inside, &valid);
    if (!valid) {
        fail(error, _("\"%s\" is not a host"), invocation->subject);
        return 1;
    }
    autofree char *hint = NULL;
    if (!judgement.reachable)
        hint = scope->network == NETWORK_OFF
                   ? xstrdup(_("Start with the network open."))
                   : filter_explain(judgement.verdict.outcome, &judgement.target);

    if (invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "host", invocation->subject);
        json_add_string(json, "mode", network_names[scope->network].json);
        cJSON_AddBoolToObject(json, "reachable", judgement.reachable);
        cJSON_AddItemToObject(json, "rule",
                              judgement.verdict.rule ? host_rule_to_json(judgement.verdict.rule)
                                                     : cJSON_CreateNull());
        json_add_string(json, "change", hint);
        report_json(json);
        return !judgement.reachable;
    }

    autofree char *rule = describe_rule(scope, &judgement);
    autofree char *note = xasprintf(_("A path needs a slash: ./%s"), invocation->subject);
    Page page = page_for(stdout);
    report_add_verdict(&page, invocation->subject, judgement.reachable,
                       judgement.reachable ? _("this host is reachable")
                                           : _("this host is blocked"));
    report_add_row(&page, _("Rule:"), rule);
    report_add_row(&page, _("Note:"), access(invocation->subject, F_OK) == 0 ? note : NULL);
    report_add_row(&page, _("To change:"), hint);
    const Target wanted = target_as_rule(&judgement.target);
    autofree char *name = target_format(&wanted);
    autofree char *request = xasprintf("scopeshelf request %s", name);
    report_add_row(
        &page, _("To ask now:"),
        inside && scope->filter.ask && judgement.verdict.outcome == HOST_UNLISTED ? request : NULL);
    page_print(&page, stdout);
    return !judgement.reachable;
}
