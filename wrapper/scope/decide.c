/* Blocked beats everything. Otherwise the longest matching path decides, then the later rule. */
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/scope.h"
#include "wrapper/scope/state.h"

bool rule_matches(const Rule *rule, const char *path)
{
    return rule_is_prefix(rule) ? text_starts(path, rule->path) : path_within(path, rule->path);
}

RuleList scope_matches(const Scope *scope, const char *path)
{
    autopositions found = index_around(&scope->rules.index, path);
    RuleList matches = {xmalloc((found.count + 1) * sizeof(Rule *)), 0};
    EACH(at, &found)
        if (rule_matches(&scope->rules.items[*at], path))
            matches.items[matches.count++] = &scope->rules.items[*at];
    return matches;
}

void rule_list_free(RuleList *rules)
{
    free((void *)rules->items);
}

static bool outranks(const Rule *rule, const Rule *best)
{
    return best == NULL || strlen(rule->path) >= strlen(best->path);
}

static bool lifts(const Rule *lift, const Rule *block)
{
    if (!path_within(lift->path, block->path))
        return false;
    if (lift->purpose == PURPOSE_STORAGE)
        return true;
    if (block->purpose == PURPOSE_PRIVATE_KEYS)
        return (lift->origin.layer == LAYER_FEATURE || lift->purpose == PURPOSE_GIT) &&
               path_below(lift->path, block->path);
    return block->purpose == PURPOSE_SECRET || block->purpose == PURPOSE_SOCKET;
}

static bool is_lifted(const RuleList *matches, const Rule *block)
{
    EACH(rule, matches)
        if ((*rule)->zone == ZONE_UNBLOCKED && lifts(*rule, block))
            return true;
    return false;
}

static const Rule *longest_grant(const RuleList *matches)
{
    const Rule *best = NULL;
    EACH(rule, matches)
        if (!zone_restricts((*rule)->zone) && (*rule)->zone != ZONE_UNBLOCKED &&
            outranks(*rule, best))
            best = *rule;
    return best;
}

/* A grant of the protected path itself, or of something in it, opens it. */
static bool protects(const Rule *protection, const Rule *grant)
{
    return protection->purpose == PURPOSE_BINARY || rule_is_prefix(grant) ||
           path_below(protection->path, grant->path);
}

const Link *scope_hidden_link(const Scope *scope, const Links *links)
{
    EACH(link, links) {
        const Verdict verdict = scope_decide(scope, link->path);
        bool shown = zone_is_readable(verdict.zone) ||
                     (verdict.rule && verdict.rule->purpose == PURPOSE_KERNEL);
        EACH(known, &scope->links)
            shown = shown || (!known->pinned && strcmp(known->path, link->path) == 0);
        if (!shown)
            return link;
    }
    return NULL;
}

bool scope_watches(const Scope *scope, const char *path)
{
    EACH(watch, &scope->watches) {
        if (watch_is_for_content(watch->kind) && path_within(path, watch->path))
            return true;
        if (watch->kind == WATCH_STATE && path_below(path, watch->path) &&
            zone_is_writable(scope_decide(scope, path).zone) &&
            state_classify(&watch->harmless, path_rest(path, watch->path)) == STATE_UNKNOWN)
            return true;
    }
    return false;
}

Verdict scope_decide(const Scope *scope, const char *path)
{
    autorules matches = scope_matches(scope, path);
    const Rule *grant = longest_grant(&matches);
    const Zone zone = grant ? grant->zone : ZONE_INVISIBLE;
    const Rule *block = NULL;
    const Rule *protection = NULL;
    const Rule *pending = NULL;

    EACH(match, &matches) {
        const Rule *rule = *match;
        const bool blocks = rule->zone == ZONE_BLOCKED && !is_lifted(&matches, rule);
        const bool is_protected =
            rule->zone == ZONE_PROTECTED && zone == ZONE_WRITABLE && protects(rule, grant);
        if (!blocks && !is_protected)
            continue;
        if (zone_is_readable(zone) && rule->file_id.kind == KIND_MISSING &&
            !scope->restricts_missing)
            pending = blocks || pending == NULL ? rule : pending;
        else if (blocks && outranks(rule, block))
            block = rule;
        else if (is_protected && outranks(rule, protection))
            protection = rule;
    }
    if (block != NULL)
        return (Verdict){.zone = ZONE_BLOCKED, .rule = block};
    if (protection != NULL)
        return (Verdict){.zone = ZONE_PROTECTED, .rule = protection};
    return (Verdict){.zone = zone, .rule = grant, .pending = pending};
}
