#include "wrapper/policy/explain.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/gate/client.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/upstream_proxy.h"
#include "wrapper/policy/hint.h"
#include "wrapper/scope/names.h"
#include "wrapper/scope/private_data.h"

/* A private folder hides the machine's files in it, but any other name there can be created. */
static bool is_reachable(const Scope *scope, Verdict verdict, const ResolvedPath *resolved,
                         bool inside)
{
    /* Whoever asks about a file that the sandbox has not made itself means the machine's. */
    if (verdict.zone == ZONE_PRIVATE && verdict.rule->purpose == PURPOSE_PRIVATE_DATA) {
        autofree char *own =
            inside ? xstrdup(resolved->real) : private_data_locate(scope, resolved->real);
        return own != NULL &&
               (access(own, F_OK) == 0 || text_equal(resolved->real, verdict.rule->path));
    }
    if (verdict.zone != ZONE_PRIVATE)
        return zone_is_readable(verdict.zone);
    return inside || verdict.rule->purpose == PURPOSE_KERNEL ||
           resolved->file_id.kind == KIND_MISSING || text_equal(resolved->real, verdict.rule->path);
}

/* The guard blocks or protects a path that was missing at the start as soon as it appears. */
static Verdict decide_now(const Scope *scope, const char *path)
{
    const Verdict verdict = scope_decide(scope, path);
    const Rule *pending = verdict.pending;
    return pending != NULL && access(pending->path, F_OK) == 0
               ? (Verdict){pending->zone, pending, NULL}
               : verdict;
}

static char *note_on_private_data(const Scope *scope, Verdict verdict, const char *kept)
{
    autofree char *shown = path_abbreviate(kept, scope->home);
    if (scope->restricts_missing)
        return xasprintf(_("Programs that obey the XDG variables use this instead: %s"), shown);
    return zone_is_readable(verdict.zone)
               ? xasprintf(_("Writes succeed, but only the sandbox sees them. They are kept in %s"),
                           shown)
               : xasprintf(
                     _("The sandbox has its own, without the machine's files. It is kept in %s"),
                     shown);
}

static char *note_on(const Scope *scope, const char *path, Verdict verdict, bool reachable)
{
    if (verdict.zone == ZONE_PRIVATE && !reachable)
        return xstrdup(_("The sandbox has its own folder here, without the machine's files."));
    if (verdict.rule->purpose == PURPOSE_SECRET && verdict.rule->reads_as != NULL)
        return xstrdup(_("The sandbox gets a cleaned copy, without credentials."));
    EACH(notice, &scope->notices) {
        if (notice->kind != NOTICE_LEFT_OUT)
            continue;
        autoresolved loaded = resolve_path(notice->subject);
        if (verdict_hides(verdict) && path_within(path, loaded.real))
            return xstrdup(_(
                "A startup file loads it, but you left it out. To change that, start with --ask-again"));
    }
    if (scope_watches(scope, path))
        return xstrdup(
            _("It is watched: it can run code outside, so you are told when it changes."));
    const Pattern *pattern = patterns_cover(&scope->patterns, path, false);
    if (pattern != NULL && reachable)
        return xasprintf(_("Once it exists, it is blocked: it matches %s"), pattern->text);
    if (verdict.pending == NULL)
        return NULL;
    autofree char *rule = rule_describe(verdict.pending, scope->home);
    return xasprintf(_("Once it exists, it is %s: %s"),
                     translate(zone_names[verdict_once_present(verdict)].text), rule);
}

static bool can_be_requested(const Scope *scope, Verdict verdict, const char *path)
{
    const Purpose purpose = verdict.rule->purpose;
    const bool can_become_writable = verdict.zone == ZONE_READ_ONLY && !scope->read_only_mode &&
                                     (purpose == PURPOSE_GRANT || purpose == PURPOSE_SYSTEM);
    return (verdict_hides(verdict) || can_become_writable) && !path_within(scope->home, path);
}

/* Inside, a file that the sandbox has its own copy of is a link to that. */
static ResolvedPath resolve_but_not_to_copy(const Scope *scope, const char *path)
{
    ResolvedPath resolved = resolve_path(path);
    EACH(link, &resolved.links) {
        const Rule *rule = scope_decide(scope, link->path).rule;
        if (rule != NULL && text_equal(rule->kept_in, resolved.real)) {
            free(resolved.real);
            resolved.real = xstrdup(link->path);
        }
    }
    return resolved;
}

Explanation explain_path(const Machine *machine, const Scope *scope, bool inside, const char *path)
{
    const ResolvedPath resolved = resolve_but_not_to_copy(scope, path);
    const Link *hidden = inside ? NULL : scope_hidden_link(scope, &resolved.links);
    const Verdict at_end = decide_now(scope, resolved.real);
    const bool link_decides = hidden != NULL && is_reachable(scope, at_end, &resolved, inside);
    const Verdict verdict = link_decides ? scope_decide(scope, hidden->path) : at_end;
    const bool reachable = !link_decides && is_reachable(scope, verdict, &resolved, inside);
    const bool writable =
        reachable && (zone_is_writable(verdict.zone) || verdict.zone == ZONE_PRIVATE);
    autofree char *kept = private_data_locate(scope, resolved.real);
    Explanation answer = {reachable,
                          writable || (reachable && kept != NULL && !scope->restricts_missing),
                          resolved,
                          verdict,
                          .rule = rule_describe(verdict.rule, scope->home),
                          .note = kept ? note_on_private_data(scope, verdict, kept)
                                       : note_on(scope, resolved.real, verdict, reachable)};
    if (!writable && !(answer.writable && rule_is_copy_on_write(verdict.rule)))
        answer.hint = hint_for(machine, scope, verdict, link_decides ? path : resolved.real);
    autofree char *shown = path_abbreviate(resolved.real, scope->home);
    autofree char *word = text_shell_word(shown);
    if (inside && can_be_requested(scope, verdict, resolved.real))
        answer.request = xasprintf("scopeshelf request %s%s", word,
                                   reachable && !verdict_hides(verdict) ? "" : ":ro");
    return answer;
}

/* A whole URL is accepted, because users copy one from a browser or an error message. */
static bool parse_host_or_url(const char *subject, Target *target)
{
    const char *start = strstr(subject, "://") ? strstr(subject, "://") + strlen("://") : subject;
    autofree char *authority = xstrndup(start, strcspn(start, "/?#"));
    if (!target_parse(authority, target) || target->wildcard)
        return false;
    if (target->port == 0)
        target->port = text_starts(subject, "http:") ? 80 : 443;
    return true;
}

/* Like the gate, this looks a name up only if the filter allows it. */
static HostVerdict decide_host(const Machine *machine, const Filter *filter, const Target *target,
                               bool inside)
{
    HostVerdict verdict = filter_decide(filter, target);
    AUTO(error_free) Error ignored = {0};
    autoupstream upstream = {0};
    if (inside) {
        gate_ask(target, &verdict.outcome);
    } else if (verdict.outcome == HOST_ALLOWED &&
               upstream_proxies_read(&machine->environment, &upstream, &ignored) &&
               (target_is_any(&verdict.rule->target) ||
                upstream_proxy_choose(&upstream, target, true) == NULL)) {
        Addresses addresses = lookup(target);
        verdict.outcome =
            addresses_filter(&addresses, filter, target->port, verdict.rule->target.wildcard);
    }
    return verdict;
}

static bool is_loopback(const Target *target)
{
    const Addresses loopback = loopback_addresses();
    return text_equal(target->name, "localhost") ||
           memcmp(&target->address, &loopback.items[0], sizeof(Address)) == 0 ||
           memcmp(&target->address, &loopback.items[1], sizeof(Address)) == 0;
}

/* Without a rule, the network's mode decides. */
static char *describe_host_rule(const Scope *scope, const HostRule *rule)
{
    if (rule == NULL)
        return xasprintf("network.mode: %s", network_names[scope->network].json);
    const bool denies = rule >= scope->filter.deny.items &&
                        rule < scope->filter.deny.items + scope->filter.deny.count;
    autofree char *written = target_format(&rule->target);
    autofree char *origin = origin_describe(rule->origin, scope->home);
    return xasprintf("network.%s: %s (%s)", denies ? "deny" : "allow", written, origin);
}

bool explain_host(const Machine *machine, const Scope *scope, bool inside, const char *subject,
                  Explanation *answer)
{
    if (access(subject, F_OK) == 0)
        answer->note = xasprintf(_("A path needs a slash: ./%s"), subject);
    if (scope->network != NETWORK_FILTER) {
        answer->reachable = scope->network == NETWORK_OPEN;
        answer->rule = describe_host_rule(scope, NULL);
        answer->hint = answer->reachable ? NULL : xstrdup(_("Start with the network open."));
        return true;
    }
    Target target = {0};
    if (!parse_host_or_url(subject, &target))
        return false;
    const HostVerdict verdict = decide_host(machine, &scope->filter, &target, inside);
    const bool by_port = verdict.outcome != HOST_ALLOWED && verdict.outcome != HOST_NO_GATE &&
                         is_loopback(&target) && ports_have(&scope->filter.host_ports, target.port);
    answer->reachable = verdict.outcome == HOST_ALLOWED || by_port;
    answer->host_rule = verdict.rule;
    answer->rule = by_port ? xasprintf("network.hostPorts: %u", target.port)
                           : describe_host_rule(scope, verdict.rule);
    answer->hint = answer->reachable ? NULL : filter_explain(verdict.outcome, &target);
    const Target wanted = target_as_rule(&target);
    autofree char *name = target_format(&wanted);
    if (inside && scope->filter.ask && verdict.outcome == HOST_UNLISTED)
        answer->request = xasprintf("scopeshelf request %s", name);
    return true;
}

void explanation_free(Explanation *answer)
{
    resolved_path_free(&answer->path);
    free(answer->rule);
    free(answer->note);
    free(answer->hint);
    free(answer->request);
}

void explain_missing_program(const Policy *policy, Error *error)
{
    const Scope *scope = &policy->scope;
    autofree char *program = find_program(policy->arguments.items[0],
                                          list_value(&policy->environment, "PATH"), scope->folder);
    if (program == NULL)
        return;
    autoresolved resolved = resolve_path(program);
    autofree char *path = path_abbreviate(resolved.real, scope->home);
    autofree char *word = text_shell_word(path);
    const Zone zone = scope_decide(scope, resolved.real).zone;
    if (zone == ZONE_BLOCKED)
        advise(error, _("It is %s, which is blocked."), path);
    else if (!zone_is_readable(zone))
        advise(error, _("It is %s, which is not granted. To grant it, add %s:ro"), path, word);
    else
        advise(error, _("It is %s. Its interpreter, or a link on the way, may not be granted."),
               path);
}
