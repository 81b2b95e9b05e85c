#include "wrapper/scope/amend.h"

#include "base/path.h"
#include "base/text.h"

static bool has_like(const Scope *scope, const Rule *rule)
{
    EACH(known, &scope->rules)
        if (known->zone == rule->zone && known->purpose == rule->purpose &&
            text_equal(known->path, rule->path))
            return true;
    return false;
}

/* Only the one grant: whatever else a new survey would grant, the user has not been asked about. */
void scope_adopt(Scope *scope, const Scope *fresh, const char *path)
{
    EACH(rule, &fresh->rules) {
        const bool is_grant = rule->origin.layer == LAYER_LIVE && text_equal(rule->path, path);
        if (!is_grant && !(zone_restricts(rule->zone) && path_within(rule->path, path) &&
                           !has_like(scope, rule)))
            continue;
        Rule copy = *rule;
        copy.path = xstrdup(rule->path);
        PUSH(&scope->rules, copy);
    }
    EACH(link, &fresh->links)
        if (link->guards && path_within(link->path, path))
            links_add(&scope->links, link);
    EACH(watch, &fresh->watches)
        if (path_within(watch->path, path))
            watches_add(&scope->watches, watch->path, watch->kind);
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
        *rule = (Rule){rule->path, around, PURPOSE_REVOKED, {LAYER_LIVE, NULL}, rule->identity};
    /* What was revoked below it has stayed readable only through this grant. */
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
