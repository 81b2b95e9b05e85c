#include "wrapper/scope/builder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"

static bool is_grant(const Claim *claim)
{
    const bool fixed = claim->purpose == PURPOSE_SYSTEM || claim->purpose == PURPOSE_SESSION ||
                       claim->purpose == PURPOSE_STORAGE || claim->purpose == PURPOSE_TEMP;
    return (claim->zone == ZONE_WRITABLE || claim->zone == ZONE_READ_ONLY) && !fixed;
}

static void add_links(Scope *scope, const Claim *claim)
{
    const bool meant_read_only =
        claim->zone == ZONE_READ_ONLY && (claim->need == NEED_REQUIRED || claim->within != NULL);
    EACH(link, &claim->place.links) {
        links_add(&scope->links, &(Link){link->path, link->target, zone_restricts(claim->zone)});
        if (meant_read_only)
            links_add(&scope->links, &(Link){link->path, link->target, true});
    }
}

static void add_rule(Scope *scope, const Claim *claim)
{
    PUSH(&scope->rules, (Rule){xstrdup(claim->place.real), claim->zone, claim->purpose,
                               claim->origin, claim->place.identity});
    add_links(scope, claim);
}

static bool consider(Builder *builder, const Claim *claim, Error *error)
{
    const Admission admission = admit_grant(builder, claim, error);
    if (admission == ADMIT)
        add_rule(builder->scope, claim);
    return admission != REFUSE_START;
}

/* A claim that may have been steered does no harm where it adds nothing, so it waits its turn. */
static bool waits(const Builder *builder, const Claim *claim)
{
    return claim->need == NEED_IF_HIDDEN ||
           steered_by(builder, claim, claim->zone != ZONE_WRITABLE) != NULL;
}

static bool adds_nothing(const Scope *scope, const Claim *claim)
{
    const Zone zone = scope_decide(scope, claim->place.real).zone;
    const bool narrows =
        claim->within != NULL || (claim->need == NEED_REQUIRED && claim->zone == ZONE_READ_ONLY);
    return claim->place.identity.kind != KIND_MISSING && !narrows &&
           (claim->zone == ZONE_WRITABLE ? zone_is_writable(zone) : zone_is_readable(zone));
}

static bool add_grants(Builder *builder, Error *error)
{
    EACH(claim, &builder->facts->claims)
        if (is_grant(claim) && !waits(builder, claim) && !consider(builder, claim, error))
            return false;
    EACH(claim, &builder->facts->claims) {
        if (!is_grant(claim) || !waits(builder, claim))
            continue;
        if (!adds_nothing(builder->scope, claim)) {
            if (!consider(builder, claim, error))
                return false;
        } else if (steered_by(builder, claim, true) == NULL) {
            add_links(builder->scope, claim);
        }
    }
    return true;
}

/* A program saves a file by writing another beside it, and renaming that. */
static void add_siblings(Scope *scope, const Facts *facts)
{
    static const char *const endings[] = {".tmp", ".lock", "~"};
    const size_t count = scope->rules.count;
    for (size_t i = 0; i < count; i++) {
        const Rule file = scope->rules.items[i];
        if (file.zone != ZONE_WRITABLE || file.identity.kind != KIND_FILE ||
            !zone_is_writable(scope_decide(scope, file.path).zone))
            continue;
        for (size_t j = 0; j < COUNT(endings); j++) {
            autofree char *start = xasprintf("%s%s", file.path, endings[j]);
            const Verdict so_far = scope_decide(scope, start);
            const bool decided = so_far.rule != NULL && text_equal(so_far.rule->path, start);
            if (!decided && !list_has(&facts->lock_files, start) &&
                (so_far.zone == ZONE_INVISIBLE || so_far.zone == ZONE_READ_ONLY))
                PUSH(&scope->rules,
                     (Rule){steal(&start), ZONE_WRITABLE, PURPOSE_SIBLING, .origin = file.origin});
        }
    }
}

/* A block that cannot be placed must not pass for one that holds. */
static bool check_restriction(Scope *scope, const Claim *claim, Error *error)
{
    const Kind kind = claim->place.identity.kind;
    const bool users = claim->purpose == PURPOSE_BLOCK && !layer_is_preset(claim->origin.layer);
    if (kind != KIND_UNKNOWN && !(users && kind == KIND_MISSING))
        return true;

    autofree char *path = path_abbreviate(claim->place.given, scope->home);
    if (kind == KIND_MISSING && strchr(claim->place.given, '*') != NULL) {
        autofree char *origin = origin_describe(claim->origin, scope->home);
        return fail(error, _("cannot block %s (%s): patterns are not expanded; name each path"),
                    path, origin);
    }
    autofree char *parent = path_parent(claim->place.real);
    if (!zone_is_readable(scope_decide(scope, parent).zone))
        return true;
    if (kind == KIND_UNKNOWN) {
        fail(error, _("cannot protect %s: %s"), path, translate_errno(claim->place.error));
        return claim->place.error == EACCES &&
               advise(error, "%s", _("Open the folders above it again (chmod u+rx)."));
    }
    if (!scope->guards_missing)
        scope_notice(scope, NOTICE_NOT_YET_BLOCKED, claim->place.real);
    return true;
}

static bool touches_writable(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_WRITABLE &&
            (rule_matches(rule, path) || path_within(rule->path, path)))
            return true;
    return false;
}

static void drop_idle_protections(Scope *scope)
{
    for (size_t i = scope->rules.count; i > 0; i--) {
        Rule *rule = &scope->rules.items[i - 1];
        if (rule->zone != ZONE_PROTECTED || touches_writable(scope, rule->path))
            continue;
        free(rule->path);
        memmove(rule, rule + 1, (scope->rules.count-- - i) * sizeof *rule);
    }
}

static void notice_what_is_hidden(Scope *scope, const Facts *facts)
{
    EACH(place, &facts->loaded)
        if (scope_hidden_link(scope, &place->links) != NULL ||
            !zone_is_readable(scope_decide(scope, place->real).zone))
            scope_notice(scope, NOTICE_NOT_GRANTED, place->given);
    EACH(path, &facts->distrusted)
        if (!zone_is_readable(scope_decide(scope, *path).zone))
            scope_notice(scope, NOTICE_DISTRUSTED, *path);
}

static bool build(Builder *builder, Error *error)
{
    Scope *scope = builder->scope;
    const Facts *facts = builder->facts;
    EACH(claim, &facts->claims) {
        if (claim->zone == ZONE_WRITABLE)
            list_add(&builder->writable, claim->place.real);
    }
    EACH(claim, &facts->claims) {
        const bool steered = claim->zone == ZONE_UNBLOCKED && steered_by(builder, claim, false);
        if (!is_grant(claim) && !steered)
            add_rule(scope, claim);
    }
    if (!add_grants(builder, error))
        return false;
    EACH(claim, &facts->claims)
        if (zone_restricts(claim->zone) && !check_restriction(scope, claim, error))
            return false;
    if (scope->guards_missing)
        add_siblings(scope, facts);
    drop_idle_protections(scope);
    notice_what_is_hidden(scope, facts);
    EACH(watch, &facts->watches) {
        const Verdict verdict = scope_decide(scope, watch->path);
        if (zone_is_writable(verdict.zone) && verdict.dormant == NULL)
            watches_add(&scope->watches, watch->path, watch->kind);
    }
    list_extend(&scope->command_keys, &facts->command_keys);
    return true;
}

bool scope_build(Scope *scope, const Facts *facts, Error *error)
{
    Builder builder = {.scope = scope, .facts = facts};
    const bool built = build(&builder, error);
    list_free(&builder.writable);
    return built;
}
