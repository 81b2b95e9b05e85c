/* Changing what a running sandbox may reach. */
#include <stdlib.h>
#include <string.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/host/ledger.h"
#include "wrapper/host/place.h"
#include "wrapper/host/storage.h"
#include "wrapper/scope/amend.h"
#include "wrapper/supervisor/state.h"

/* Files below it may have been replaced or have appeared since the start. */
static void look_again(Scope *scope, const char *path)
{
    EACH(rule, &scope->rules) {
        if (!path_below(rule->path, path))
            continue;
        autoplace place = place_locate(rule->path);
        const bool same_kind = place.identity.kind == rule->identity.kind;
        if (zone_restricts(rule->zone) || (same_kind && place.identity.kind == KIND_FILE))
            rule->identity = text_equal(place.real, rule->path) ? place.identity : (Identity){0};
    }
}

static bool add_path(Supervisor *supervisor, const Entry *grant, const Identity *checked,
                     Error *error)
{
    const Host *host = supervisor->launch->host;
    Scope *scope = supervisor->launch->scope;
    autoscope fresh = {0};
    Identity identity;
    AUTO(ledger_free) Ledger ledger = {0};
    if (!sandbox_can_change)
        return fail(
            error, "%s",
            _("on macOS a running sandbox keeps its paths. Inside, scopeshelf request offers a restart"));
    if (!admission_foresee(supervisor, grant, &fresh, &identity, error))
        return false;
    const Rule *rule = scope_find_grant(&fresh, grant->value);
    checked = checked ? checked : &identity;
    if (rule == NULL || rule->identity.inode != checked->inode ||
        rule->identity.device != checked->device) {
        autofree char *shown = path_abbreviate(grant->value, scope->home);
        return fail(error, _("%s has changed since you were asked"), shown);
    }
    if (!storage_create(&fresh, error) || !ledger_read(host, &ledger, error) ||
        !ledger_record(host, &ledger, &fresh, error))
        return false;

    scope_adopt(scope, &fresh, grant->value);
    look_again(scope, grant->value);
    if (changes_apply(supervisor, grant->value, error))
        return true;
    Rule *failed = scope_find_grant(scope, grant->value);
    free(failed->path);
    memmove(failed, failed + 1,
            (size_t)(scope->rules.items + --scope->rules.count - failed) * sizeof *failed);
    return false;
}

/* A card does not say what has been revoked, and so does not undo it. */
static bool add_host(Supervisor *supervisor, const Entry *grant, bool by_card, Error *error)
{
    Filter *filter = &supervisor->launch->scope->filter;
    Target rule;
    if (supervisor->gate == NULL)
        return fail(error, "%s", _("this sandbox has no network filter"));
    if (!target_parse(grant->value, &rule))
        return fail(error, _("\"%s\" is not a host"), grant->value);
    if (!filter_may_allow(filter, &rule))
        return fail(
            error, "%s",
            _("The managed policy does not list it. Only your administrator can change that."));
    if (!rule.is_address && filter_decide(filter, &rule).outcome == HOST_LOCAL) {
        rule.port = rule.port != 0 ? rule.port : 80;
        autofree char *reason = filter_explain(HOST_LOCAL, &rule);
        return fail(error, "%s", reason);
    }
    if (!by_card)
        host_rules_remove(&filter->deny, &rule, true);
    if (!by_card && !rule.wildcard && filter_decide(filter, &rule).outcome == HOST_DENIED)
        return fail(
            error, "%s",
            _("A rule in network.deny names it, or its address. To allow it, take that rule out."));
    host_rules_add(&filter->allow, &rule, grant->origin);
    list_remove(&supervisor->questions.denied, grant->value);
    gatekeeper_update(supervisor->gate);
    return true;
}

bool grants_add(Supervisor *supervisor, const Entry *grant, const Identity *checked, Error *error)
{
    return grant->key == KEY_ALLOW ? add_host(supervisor, grant, checked != NULL, error)
                                   : add_path(supervisor, grant, checked, error);
}

bool grants_save(const Supervisor *supervisor, const Entry *grant, Error *error)
{
    const Launch *launch = supervisor->launch;
    autofree char *path = launcher_path(launch->host->config_folder, launch->scope->launcher);
    autofree char *value = grant->key == KEY_ALLOW ? xstrdup(grant->value)
                                                   : host_portable_path(launch->host, grant->value);
    return launcher_add(path, &(Entry){grant->key, value, grant->origin}, error);
}

/* A denial ends the connections too, whichever rule or answer has let them through. */
bool grants_revoke_host(Supervisor *supervisor, const Target *rule, Error *error)
{
    Filter *filter = &supervisor->launch->scope->filter;
    if (supervisor->gate == NULL)
        return fail(error, "%s", _("this sandbox has no network filter"));
    host_rules_remove(&filter->allow, rule, false);
    host_rules_add(&filter->deny, rule, (Origin){LAYER_LIVE, NULL});
    gatekeeper_update(supervisor->gate);
    return true;
}

bool grants_revoke_path(Supervisor *supervisor, const char *path, Error *error)
{
    Scope *scope = supervisor->launch->scope;
    autofree char *shown = path_abbreviate(path, scope->home);
    autofree char *parent = path_parent(path);
    if (!sandbox_can_change)
        return fail(
            error, "%s",
            _("on macOS a running sandbox keeps its paths. Inside, scopeshelf request offers a restart"));
    if (scope_find_grant(scope, path) == NULL || text_equal(path, scope->workspace))
        return fail(error, _("%s is no grant that can be revoked"), shown);
    if (zone_is_writable(scope_decide(scope, parent).zone))
        return fail(error, _("%s lies in a writable grant; revoke that"), shown);
    if (zone_is_writable(scope_decide(scope, path).zone) &&
        admission_surrounds_writable(scope, path, error))
        return false;
    scope_withdraw(scope, path);
    look_again(scope, path);
    if (changes_apply(supervisor, path, error))
        return true;
    supervisor_finish(supervisor, STATUS_FAILURE);
    return fail(supervisor->error,
                _("the sandbox was ended, because %s could not be taken from it"), shown);
}
