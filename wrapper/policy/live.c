#include "wrapper/policy/live.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/git/copies.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/agents.h"
#include "wrapper/policy/rules.h"
#include "wrapper/scope/amend.h"
#include "wrapper/scope/network.h"

/* The rules of a start with the sandbox's layers and live grants, with or without this `grant`. */
static bool make_fresh(const Policy *policy, const Scope *running, const Entry *grant,
                       bool with_grant, Scope *fresh, Error *error)
{
    autoconfig live = {0};
    autoconfig implied = {0};
    EACH(rule, &running->rules)
        if (rule_is_live_grant(rule) && !text_equal(rule->path, grant->value))
            config_add(&live, rule->zone == ZONE_WRITABLE ? KEY_WRITABLE : KEY_READ_ONLY,
                       rule->path, LIVE_ORIGIN);
    if (with_grant)
        config_add(&live, grant->key, grant->value, LIVE_ORIGIN);
    agents_imply_for_grants(policy, &live, &implied);
    config_append(&live, &implied);
    Layers layers = policy->layers;
    layers.live = live;

    AUTO(merged_free) Merged merged = {0};
    AUTO(taint_log_free) TaintLog taint_log = {0};
    *fresh = (Scope){.home = xstrdup(running->home),
                     .nesting = running->nesting,
                     .restricts_missing = running->restricts_missing};
    return rules_merge(policy, &layers, &merged, error) &&
           taint_log_read(policy->input.machine, &taint_log, error) &&
           rules_make(policy, &merged.config, &taint_log, grant->value, fresh, error);
}

/* Programs are working in a writable path, on a mount that a new one around it would hide. */
static bool check_nothing_writable_below(const Scope *scope, const char *path, Error *error)
{
    EACH(rule, &scope->rules) {
        if (rule->zone != ZONE_WRITABLE || !path_below(rule->path, path))
            continue;
        autofree char *shown = path_abbreviate(rule->path, scope->home);
        return fail(error, _("the writable path %s lies in it, so that needs a new start"), shown);
    }
    return true;
}

/* The machine's own temp and runtime folders hold the sockets of the whole desktop. */
static bool has_private_folder(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_PRIVATE && path_within(rule->path, path))
            return true;
    return false;
}

static bool opens_protected_path(const Scope *running, const Scope *fresh, const char *path)
{
    EACH(notice, &fresh->notices)
        if (notice->kind == NOTICE_OPENED && text_equal(notice->subject, path))
            return true;
    return scope_decide(running, path).zone == ZONE_PROTECTED || strstr(path, "/.git/") != NULL;
}

/*
 * Only the granted path is mounted anew, but a start with it may restrict others: a repository in
 * it may keep its hooks in another grant, for example. A restriction that a start would have
 * without this grant too is not its doing.
 */
static bool restricts_elsewhere(const Policy *policy, const Scope *running, const Entry *grant,
                                const Proposal *proposal)
{
    autolist lacking = scope_more_open_paths(&proposal->next, &proposal->fresh);
    AUTO(error_free) Error ignored = {0};
    autoscope without = {0};
    if (lacking.count == 0 || !make_fresh(policy, running, grant, false, &without, &ignored))
        return lacking.count > 0;
    autolist lacking_anyway = scope_more_open_paths(&proposal->next, &without);
    EACH(path, &lacking)
        if (!list_has(&lacking_anyway, *path))
            return true;
    return false;
}

bool policy_propose(const Policy *policy, const Scope *running, const Entry *grant,
                    Proposal *proposal, Error *error)
{
    const char *path = grant->value;
    const bool writable = grant->key == KEY_WRITABLE;
    autofree char *shown = path_abbreviate(path, running->home);
    if (writable && running->read_only_mode)
        return fail(error, _("cannot make %s writable in read-only mode"), shown);
    if ((writable && !policy->backend.by_name &&
         !check_nothing_writable_below(running, path, error)) ||
        !make_fresh(policy, running, grant, true, &proposal->fresh, error))
        return false;
    const Rule *rule = scope_find_grant(&proposal->fresh, path);
    if (rule == NULL || !rule_is_live_grant(rule))
        return fail(error, _("%s has changed since you were asked"), shown);

    proposal->path = xstrdup(path);
    proposal->file_id = rule->file_id;
    proposal->next = scope_copy_paths(running);
    scope_adopt(&proposal->next, &proposal->fresh, path);
    const Zone zone = scope_decide(&proposal->next, path).zone;
    if (!(writable ? zone_is_writable(zone) : zone_is_readable(zone)) ||
        has_private_folder(&proposal->fresh, path) ||
        (writable && opens_protected_path(running, &proposal->fresh, path)) ||
        restricts_elsewhere(policy, running, grant, proposal))
        return fail(error, _("%s can be granted only at a start, if at all"), shown);
    return true;
}

/* These take effect in init, in the terminal, in the profile or in files that a start writes. */
static bool needs_start(const Preset *feature)
{
    static const char *const traits[] = {TRAIT_NESTING, TRAIT_GIT_CONFIG, TRAIT_CLIPBOARD,
                                         TRAIT_CLIPBOARD_COPY, TRAIT_SIGNING};
    EACH(entry, &feature->layer)
        if (entry->key == KEY_DEVICES || entry->key == KEY_ENABLE || entry->key == KEY_SERVICES ||
            entry->key == KEY_ALLOWANCES || entry->key == KEY_ONLINE_ALLOWANCES ||
            (entry->key == KEY_TRAITS && TEXT_AMONG(entry->value, traits)))
            return true;
    return text_equal(feature->name, FEATURE_REPOSITORY);
}

static bool can_show(const Scope *running, const Proposal *proposal, const char *path)
{
    AUTO(error_free) Error ignored = {0};
    autofree char *parent = path_parent(path);
    const Verdict wanted = scope_decide(&proposal->fresh, path);
    const Verdict next = scope_decide(&proposal->next, path);
    return next.zone == wanted.zone && next.rule->reads_as == NULL &&
           !path_within(running->home, path) && !has_private_folder(&proposal->fresh, path) &&
           (next.zone != ZONE_WRITABLE || check_nothing_writable_below(running, path, &ignored)) &&
           (wanted.rule->purpose != PURPOSE_SERVICE ||
            !zone_is_readable(scope_decide(running, parent).zone));
}

bool policy_propose_feature(const Policy *policy, const Scope *running, const Entry *entry,
                            Proposal *proposal, Error *error)
{
    const char *name = entry->value;
    autopreset feature = {0};
    if (!preset_read(policy->input.machine->config_folder, entry, &feature, error) ||
        !make_fresh(policy, running, entry, true, &proposal->fresh, error))
        return false;
    if (running->read_only_mode && config_has(&feature.layer, KEY_TRAITS, TRAIT_CREDENTIALS))
        return fail(error, _("read-only mode leaves out %s, which gives credentials"), name);
    proposal->next = scope_copy_paths(running);
    autolist paths = scope_feature_paths(&proposal->fresh, name);
    autolist have = scope_feature_paths(running, name);
    EACH(path, &paths)
        if (!list_has(&have, *path))
            list_add(&proposal->paths, *path);
    EACH(path, &proposal->paths)
        scope_adopt_from_feature(&proposal->next, &proposal->fresh, *path, name);

    autoscope without = {0};
    if (!make_fresh(policy, running, entry, false, &without, error))
        return false;
    EACH(link, &proposal->fresh.links)
        if (!link->pinned && !links_have(&without.links, link) &&
            !links_have(&running->links, link))
            links_add(&proposal->links, link);

    bool is_possible = !needs_start(&feature);
    EACH(path, &proposal->paths)
        is_possible = is_possible && can_show(running, proposal, *path);
    if (!is_possible || restricts_elsewhere(policy, running, entry, proposal))
        return fail(error, _("%s can be granted only at a start, if at all"), name);
    return paths.count > 0 || fail(error, _("%s has no path or socket on this machine"), name);
}

bool policy_may_revoke_feature(const Policy *policy, const Scope *running, const Entry *entry,
                               Error *error)
{
    autopreset feature = {0};
    autolist paths = scope_feature_paths(running, entry->value);
    return preset_read(policy->input.machine->config_folder, entry, &feature, error) &&
           ((paths.count > 0 && !needs_start(&feature)) ||
            fail(error, _("%s is no grant that can be revoked"), entry->value));
}

bool policy_record(const Policy *policy, const Scope *scope, Error *error)
{
    AUTO(taint_log_free) TaintLog taint_log = {0};
    return taint_log_read(policy->input.machine, &taint_log, error) &&
           taint_log_record(policy->input.machine, &taint_log, scope, error);
}

bool policy_commit(const Policy *policy, const Proposal *proposal, Error *error)
{
    return storage_create(&proposal->next, error) &&
           git_copies_prepare(&proposal->next, policy->storage.git, error) &&
           private_data_note_points(policy->storage.private_data, &proposal->next, error) &&
           policy_record(policy, &proposal->next, error);
}

/* A mount insists on the file that was checked, and those below `path` may have been replaced. */
static void refresh_file_ids(Scope *scope, const char *path)
{
    EACH(rule, &scope->rules) {
        if (!path_below(rule->path, path))
            continue;
        autoresolved now = resolve_path(rule->path);
        const bool stays_file = rule->file_id.kind == KIND_FILE && now.file_id.kind == KIND_FILE;
        if (zone_restricts(rule->zone) || stays_file)
            rule->file_id = text_equal(now.real, rule->path) ? now.file_id : (FileId){0};
    }
}

void policy_apply(Scope *scope, const Proposal *proposal)
{
    scope_adopt(scope, &proposal->fresh, proposal->path);
    refresh_file_ids(scope, proposal->path);
}

void proposal_free(Proposal *proposal)
{
    free(proposal->path);
    list_free(&proposal->paths);
    links_free(&proposal->links);
    scope_free(&proposal->fresh);
    scope_free(&proposal->next);
}

static void remove_stale_sockets(Scope *scope, const char *bound_again)
{
    autopositions stale = {0};
    EACH(rule, &scope->rules)
        if (rule_is_later_socket(rule) &&
            (text_equal(rule->path, bound_again) || access(rule->path, F_OK) != 0))
            PUSH(&stale, (size_t)(rule - scope->rules.items));
    scope_remove_rules(scope, &stale);
}

bool policy_block_match(Scope *scope, const ResolvedPath *match, Origin origin, const char *pattern)
{
    remove_stale_sockets(scope, match->real);
    if (match->file_id.inode == 0 || !zone_is_readable(scope_decide(scope, match->real).zone))
        return false;
    scope_add_rule(scope,
                   &(Rule){match->real, ZONE_BLOCKED, pattern ? PURPOSE_BLOCK : PURPOSE_SOCKET,
                           origin, match->file_id, .pattern = pattern});
    EACH(link, &match->links)
        links_add(&scope->links, &(Link){link->path, link->target, true});
    return scope_decide(scope, match->real).zone == ZONE_BLOCKED;
}

bool policy_revoke_path(Scope *scope, const char *path, Error *error)
{
    autofree char *shown = path_abbreviate(path, scope->home);
    autofree char *parent = path_parent(path);
    if (scope_find_grant(scope, path) == NULL || text_equal(path, scope->workspace))
        return fail(error, _("%s is no grant that can be revoked"), shown);
    if (zone_is_writable(scope_decide(scope, parent).zone))
        return fail(error, _("%s lies in a writable grant; revoke that"), shown);
    if (zone_is_writable(scope_decide(scope, path).zone) &&
        !check_nothing_writable_below(scope, path, error))
        return false;
    scope_withdraw(scope, path);
    refresh_file_ids(scope, path);
    return true;
}

static bool parse_host(const Scope *scope, const char *host, Target *rule, Error *error)
{
    if (scope->network != NETWORK_FILTER)
        return fail(error, "%s", _("this sandbox has no network filter"));
    return target_parse(host, rule) || fail(error, _("\"%s\" is not a host"), host);
}

bool policy_allow_host(Scope *scope, const char *host, bool undoes_revocation, Error *error)
{
    Filter *filter = &scope->filter;
    Target rule = {0};
    if (!parse_host(scope, host, &rule, error))
        return false;
    const HostOutcome outcome =
        filter_may_allow(filter, &rule) ? filter_decide(filter, &rule).outcome : HOST_BEYOND_POLICY;
    if (outcome == HOST_BEYOND_POLICY || outcome == HOST_NO_GATE ||
        (outcome == HOST_LOCAL && !rule.is_address)) {
        rule.port = rule.port != 0 ? rule.port : 80;
        autofree char *reason = filter_explain(outcome, &rule);
        return fail(error, "%s", reason);
    }
    if (undoes_revocation)
        host_rules_remove(&filter->deny, &rule, true);
    if (undoes_revocation && !rule.wildcard && filter_decide(filter, &rule).outcome == HOST_DENIED)
        return fail(
            error, "%s",
            _("A rule in network.deny names it, or its address. To allow it, take that rule out."));
    host_rules_add(&filter->allow, &rule, LIVE_ORIGIN);
    return true;
}

/* With a rule that denies it, the gate also ends the connections that are open. */
bool policy_revoke_host(Scope *scope, const char *host, Error *error)
{
    Target rule = {0};
    if (!parse_host(scope, host, &rule, error))
        return false;
    host_rules_remove(&scope->filter.allow, &rule, false);
    host_rules_add(&scope->filter.deny, &rule, LIVE_ORIGIN);
    return true;
}

bool policy_change_port(const Policy *policy, Filter *filter, const Entry *port, bool allows,
                        Error *error)
{
    const bool publishes = port->key == KEY_PUBLISH;
    Ports *ports = publishes ? &filter->published : &filter->host_ports;
    const long number = strtol(port->value, NULL, 10);
    if (policy->scope.network != NETWORK_FILTER)
        return fail(error, "%s", _("this sandbox has no network filter"));
    if (policy->backend.shares_loopback)
        return fail(error, "%s", _("on macOS a running sandbox keeps its ports"));
    if (number < 1 || number > UINT16_MAX)
        return fail(error, _("\"%s\" is not a port"), port->value);
    if (!allows)
        return ports_remove(ports, (uint16_t)number) ||
               fail(error, _("port %s is not open"), port->value);
    if (ports_have(publishes ? &filter->host_ports : &filter->published, (uint16_t)number))
        return fail(error, _("port %u cannot be both published and a host port"), (unsigned)number);
    if (!network_check_port(&policy->merged.config, port, policy->scope.home, error))
        return false;
    ports_add(ports, (uint16_t)number);
    return true;
}

bool policy_save(const Policy *policy, const Entry *grant, Error *error)
{
    const Machine *machine = policy->input.machine;
    autofree char *path = launcher_path(machine->config_folder, policy->scope.launcher);
    autofree char *value = grant->key == KEY_ALLOW ? xstrdup(grant->value)
                                                   : machine_portable_path(machine, grant->value);
    return launcher_add(path, &(Entry){grant->key, value, grant->origin}, error);
}
