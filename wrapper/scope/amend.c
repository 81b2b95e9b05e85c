#include "wrapper/scope/amend.h"

#include "base/path.h"
#include "base/text.h"

static bool is_more_open(const Scope *scope, const Scope *fresh, const char *path)
{
    const Zone zone = verdict_once_present(scope_decide(scope, path));
    const Zone wanted = verdict_once_present(scope_decide(fresh, path));
    return (zone_is_readable(zone) && !zone_is_readable(wanted)) ||
           (zone_is_writable(zone) && !zone_is_writable(wanted));
}

static bool has_rule(const Scope *scope, const Rule *rule)
{
    autorules matches = scope_matches(scope, rule->path);
    EACH(known, &matches)
        if ((*known)->zone == rule->zone && (*known)->purpose == rule->purpose &&
            text_equal((*known)->path, rule->path))
            return true;
    return false;
}

/* A grant shows the machine's own files, so what was private in it is so no longer. */
static void remove_replaced_rules(Scope *scope, const char *path)
{
    autopositions replaced = {0};
    EACH(rule, &scope->rules) {
        const bool is_within = path_within(rule->path, path);
        if (is_within && rule_is_copy_on_write(rule))
            rule->kept_in = NULL;
        if ((rule->origin.layer == LAYER_LIVE && text_equal(rule->path, path)) ||
            (is_within && rule->purpose == PURPOSE_PRIVATE_DATA))
            PUSH(&replaced, (size_t)(rule - scope->rules.items));
    }
    scope_remove_rules(scope, &replaced);
}

/* Only the one grant: the user has not been asked about anything else that `fresh` shows. */
void scope_adopt(Scope *scope, const Scope *fresh, const char *path)
{
    remove_replaced_rules(scope, path);
    EACH(rule, &fresh->rules)
        if (rule_is_live_grant(rule) && text_equal(rule->path, path))
            scope_add_rule(scope, rule);
    EACH(rule, &fresh->rules) {
        const bool narrows = zone_restricts(rule->zone)
                                 ? path_within(rule->path, path) && !has_rule(scope, rule)
                                 : rule->zone == ZONE_READ_ONLY && path_below(rule->path, path) &&
                                       zone_is_writable(scope_decide(scope, rule->path).zone) &&
                                       is_more_open(scope, fresh, rule->path);
        if (narrows)
            scope_add_rule(scope, rule);
    }
    EACH(link, &fresh->links)
        if (link->pinned && path_within(link->path, path))
            links_add(&scope->links, link);
    EACH(watch, &fresh->watches)
        if (path_within(watch->path, path))
            watches_add_copy(&scope->watches, watch);
}

bool rule_is_of_feature(const Rule *rule, const char *feature)
{
    return rule->origin.layer == LAYER_FEATURE && text_equal(rule->origin.source, feature);
}

List scope_feature_paths(const Scope *scope, const char *feature)
{
    List paths = {0};
    EACH(rule, &scope->rules)
        if (rule_is_of_feature(rule, feature) &&
            (rule->zone == ZONE_READ_ONLY || rule->zone == ZONE_WRITABLE) &&
            zone_is_readable(scope_decide(scope, rule->path).zone))
            list_add_new(&paths, rule->path);
    list_sort(&paths);
    return paths;
}

void scope_adopt_from_feature(Scope *scope, const Scope *fresh, const char *path,
                              const char *feature)
{
    EACH(rule, &fresh->rules) {
        if (!rule_is_of_feature(rule, feature) || !text_equal(rule->path, path) ||
            has_rule(scope, rule))
            continue;
        scope_add_rule(scope, rule);
        /* A socket that comes later has no mount at its own path. */
        if (rule->purpose == PURPOSE_SERVICE)
            scope->rules.items[scope->rules.count - 1].file_id.kind = KIND_MISSING;
    }
    scope_adopt(scope, fresh, path);
}

void scope_withdraw_from_feature(Scope *scope, const char *path, const char *feature)
{
    autofree char *parent = path_parent(path);
    const bool is_shown = zone_is_readable(scope_decide(scope, parent).zone);
    EACH(rule, &scope->rules) {
        if (!rule_is_of_feature(rule, feature) || !text_equal(rule->path, path) ||
            zone_restricts(rule->zone))
            continue;
        const Zone around = rule->purpose == PURPOSE_SERVICE ? ZONE_BLOCKED : ZONE_READ_ONLY;
        *rule = (Rule){rule->path, is_shown ? around : ZONE_INVISIBLE, PURPOSE_REVOKED, LIVE_ORIGIN,
                       .file_id = rule->file_id};
    }
}

List scope_more_open_paths(const Scope *scope, const Scope *fresh)
{
    List paths = {0};
    EACH(rule, &fresh->rules)
        if (is_more_open(scope, fresh, rule->path))
            list_add(&paths, rule->path);
    EACH(rule, &scope->rules)
        if (is_more_open(scope, fresh, rule->path))
            list_add(&paths, rule->path);
    EACH(link, &fresh->links)
        if (link->pinned && !links_have(&scope->links, link) &&
            zone_is_writable(scope_decide(scope, link->path).zone))
            list_add(&paths, link->path);
    return paths;
}

Rule *scope_find_grant(Scope *scope, const char *path)
{
    Rule *found = NULL;
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_GRANT && zone_is_readable(rule->zone) &&
            rule->origin.layer != LAYER_BUILT_IN && text_equal(rule->path, path))
            found = rule;
    return found;
}

void scope_withdraw(Scope *scope, const char *path)
{
    autofree char *parent = path_parent(path);
    const Zone around =
        zone_is_readable(scope_decide(scope, parent).zone) ? ZONE_READ_ONLY : ZONE_INVISIBLE;
    for (Rule *rule; (rule = scope_find_grant(scope, path)) != NULL;)
        *rule = (Rule){rule->path, around, PURPOSE_REVOKED, LIVE_ORIGIN, .file_id = rule->file_id};

    /* A path that was revoked earlier may have stayed readable only through this grant. */
    EACH(rule, &scope->rules) {
        if (rule->purpose != PURPOSE_REVOKED || !path_below(rule->path, path))
            continue;
        bool is_in_grant = around == ZONE_READ_ONLY;
        EACH(other, &scope->rules)
            is_in_grant |= other->purpose == PURPOSE_GRANT && zone_is_readable(other->zone) &&
                           path_below(rule->path, other->path) && path_below(other->path, path);
        rule->zone = is_in_grant ? rule->zone : ZONE_INVISIBLE;
    }
}
