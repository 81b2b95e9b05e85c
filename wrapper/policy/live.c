#include "wrapper/policy/live.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/git/copies.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/agents.h"
#include "wrapper/policy/rules.h"
#include "wrapper/scope/amend.h"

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
    scope_free(&proposal->fresh);
    scope_free(&proposal->next);
}

bool policy_block_match(Scope *scope, const ResolvedPath *match, Origin origin, const char *pattern)
{
    if (match->file_id.inode == 0 || !zone_is_readable(scope_decide(scope, match->real).zone))
        return false;
    scope_add_rule(scope, &(Rule){match->real, ZONE_BLOCKED, PURPOSE_BLOCK, origin, match->file_id,
                                  .pattern = pattern});
    EACH(link, &match->links)
        links_add(&scope->links, &(Link){link->path, link->target, true});
    return true;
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

bool policy_save(const Policy *policy, const Entry *grant, Error *error)
{
    const Machine *machine = policy->input.machine;
    autofree char *path = launcher_path(machine->config_folder, policy->scope.launcher);
    autofree char *value = grant->key == KEY_ALLOW ? xstrdup(grant->value)
                                                   : machine_portable_path(machine, grant->value);
    return launcher_add(path, &(Entry){grant->key, value, grant->origin}, error);
}
