#include "wrapper/scope/build.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/names.h"

typedef struct {
    Scope *scope;
    const Facts *facts;
    List writable; /* real: what is claimed as writable */
} Builder;

static const char *const kernel_folders[] = {"/proc", "/sys", "/dev"};

static bool is_grant(const Claim *claim)
{
    const bool fixed = claim->purpose == PURPOSE_SYSTEM || claim->purpose == PURPOSE_SESSION ||
                       claim->purpose == PURPOSE_STORAGE;
    return (claim->zone == ZONE_WRITABLE || claim->zone == ZONE_READ_ONLY) && !fixed;
}

static bool is_restriction(const Claim *claim)
{
    return claim->zone == ZONE_BLOCKED || claim->zone == ZONE_PROTECTED;
}

static void add_links(Scope *scope, const Claim *claim)
{
    const bool meant_read_only =
        claim->zone == ZONE_READ_ONLY && (claim->need == NEED_REQUIRED || claim->within != NULL);
    EACH(link, &claim->place.links) {
        links_add(&scope->links, &(Link){link->path, link->target, is_restriction(claim)});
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

/* Steering within a folder does no harm if the user named the path, or grants that folder again. */
static bool escapes(const Builder *builder, const Claim *claim, const char *folder)
{
    return !path_within(claim->place.real, folder) ||
           (claim->need != NEED_REQUIRED && !list_has(&builder->writable, folder));
}

static bool was_exposed(const Builder *builder, const Claim *claim, const char *path,
                        bool only_outwards)
{
    EACH(exposure, &builder->facts->exposures)
        if (text_equal(exposure->path, path))
            EACH(folder, &exposure->folders)
                if (!only_outwards || escapes(builder, claim, *folder))
                    return true;
    return false;
}

/*
 * The link or file through which a sandbox could have steered this claim, or NULL. A link in a
 * folder that is writable from now on counts too: a fresh clone can bring one.
 */
static const char *steered_by(const Builder *builder, const Claim *claim, bool only_outwards)
{
    if (claim->derived_from != NULL &&
        was_exposed(builder, claim, claim->derived_from, only_outwards))
        return claim->derived_from;
    EACH(link, &claim->place.links) {
        if (was_exposed(builder, claim, link->path, only_outwards))
            return link->path;
        EACH(folder, &builder->writable)
            if (path_within(link->path, *folder) &&
                !(only_outwards && path_within(claim->place.real, *folder)))
                return link->path;
    }
    return NULL;
}

static const Rule *protection_of(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_PROTECTED && rule->purpose != PURPOSE_BINARY &&
            path_within(path, rule->path))
            return rule;
    return NULL;
}

static bool refuse(const Scope *scope, const Claim *claim, const char *cause, Error *error)
{
    autofree char *path = path_abbreviate(claim->place.given, scope->home);
    autofree char *origin = origin_describe(claim->origin, scope->home);
    return claim->purpose == PURPOSE_WORKSPACE
               ? fail(error, _("cannot work in %s (%s): %s"), path, origin, cause)
               : fail(error, _("cannot grant %s (%s): %s"), path, origin, cause);
}

static bool check_kind(const Scope *scope, const Claim *claim, Error *error)
{
    const Kind kind = claim->place.identity.kind;
    if (kind == KIND_MISSING || kind == KIND_UNKNOWN)
        return refuse(scope, claim, translate_errno(claim->place.error), error);
    if (claim->purpose == PURPOSE_WORKSPACE && kind != KIND_FOLDER)
        return refuse(scope, claim, _("not a folder"), error);
    if (claim->purpose != PURPOSE_DEVICE &&
        (kind == KIND_SPECIAL) != (claim->purpose == PURPOSE_SERVICE))
        return refuse(scope, claim, _("it is neither a file nor a folder"), error);
    return true;
}

static bool check_position(const Builder *builder, const Claim *claim, Error *error)
{
    const Scope *scope = builder->scope;
    const char *path = claim->place.real;
    EACH(home, &builder->facts->homes) {
        if (path_within(*home, path) &&
            !(claim->origin.layer == LAYER_FEATURE && claim->zone == ZONE_READ_ONLY)) {
            refuse(scope, claim, _("that would show your whole home"), error);
            return advise(error, "%s", _("Name the project's own folder instead."));
        }
    }
    for (size_t i = 0; i < COUNT(kernel_folders); i++)
        if (path_within(path, kernel_folders[i]) && !path_below(path, "/dev/shm") &&
            claim->purpose != PURPOSE_DEVICE)
            return refuse(scope, claim, _("it belongs to the kernel"), error);

    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_SESSION && path_within(rule->path, path))
            return refuse(scope, claim, _("the sandbox has its own; name a folder in it"), error);

    const Verdict verdict = scope_decide(scope, path);
    if (verdict.zone == ZONE_BLOCKED) {
        autofree char *rule = rule_describe(verdict.rule, scope->home);
        refuse(scope, claim, _("it is blocked, and no grant lifts a block"), error);
        advise(error, _("Blocked by: %s"), rule);
        EACH(block, &builder->facts->claims)
            if (block->zone == ZONE_BLOCKED && block->place.links.count > 0 &&
                text_equal(block->place.real, verdict.rule->path))
                advise(error, _("That is where the link %s leads."), block->place.given);
        return false;
    }
    return true;
}

static bool refuse_steered(const Scope *scope, const Claim *claim, const char *link, Error *error)
{
    autofree char *through = path_abbreviate(link, scope->home);
    autofree char *target = path_abbreviate(claim->place.real, scope->home);
    autofree char *cause =
        xasprintf(_("it leads to %s through %s, which a sandbox can write"), target, through);
    refuse(scope, claim, cause, error);
    return advise(error, _("If that is the place you mean, name %s itself."), target);
}

static bool check_trust(Builder *builder, const Claim *claim, Error *error)
{
    const bool opens =
        claim->zone == ZONE_WRITABLE && protection_of(builder->scope, claim->place.real) != NULL;
    const char *link = steered_by(builder, claim, !opens);
    const bool only_narrows =
        claim->zone == ZONE_READ_ONLY &&
        zone_is_readable(scope_decide(builder->scope, claim->place.real).zone);
    if (link != NULL && !only_narrows) {
        if (claim->need != NEED_REQUIRED)
            scope_notice(builder->scope, NOTICE_DISTRUSTED, claim->place.given);
        return refuse_steered(builder->scope, claim, link, error);
    }
    if (opens)
        scope_notice(builder->scope, NOTICE_OPENED, claim->place.real);
    return true;
}

static bool check_bounds(const Scope *scope, const Claim *claim, Error *error)
{
    if (!path_within(claim->place.real, claim->within))
        return refuse(scope, claim, _("a project file can grant only what lies in its own folder"),
                      error);
    autofree char *inner = xasprintf("/%s/", path_rest(claim->place.real, claim->within));
    const bool is_protected =
        protection_of(scope, claim->place.real) != NULL || strstr(inner, "/.git/") != NULL;
    return claim->zone != ZONE_WRITABLE || !is_protected ||
           refuse(scope, claim, _("a project file cannot open a protected path"), error);
}

/* What the user has made read-only in a project, its own file does not make writable again. */
static bool is_overruled(const Facts *facts, const Claim *claim)
{
    EACH(other, &facts->claims)
        if (other->zone == ZONE_READ_ONLY && other->need == NEED_REQUIRED &&
            other->within == NULL && path_within(other->place.real, claim->within) &&
            path_within(claim->place.real, other->place.real))
            return true;
    return false;
}

static bool consider(Builder *builder, const Claim *claim, Error *error)
{
    if (claim->within != NULL && !check_bounds(builder->scope, claim, error))
        return false;
    if (claim->within != NULL && is_overruled(builder->facts, claim))
        return true;
    if (claim->need != NEED_REQUIRED && claim->place.identity.kind == KIND_MISSING)
        return true;
    AUTO(error_free) Error ignored = {0};
    Error *objection = claim->need == NEED_REQUIRED ? error : &ignored;
    if (!check_kind(builder->scope, claim, objection) ||
        !check_position(builder, claim, objection) || !check_trust(builder, claim, objection))
        return claim->need != NEED_REQUIRED;
    add_rule(builder->scope, claim);
    return true;
}

/* A claim that may have been steered does no harm where it adds nothing, so it waits its turn. */
static bool waits(const Builder *builder, const Claim *claim)
{
    return claim->need == NEED_IF_HIDDEN || steered_by(builder, claim, true) != NULL;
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
            (path_within(path, rule->path) || path_within(rule->path, path)))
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
        if (is_restriction(claim) && !check_restriction(scope, claim, error))
            return false;
    drop_idle_protections(scope);
    notice_what_is_hidden(scope, facts);
    return true;
}

bool scope_build(Scope *scope, const Facts *facts, Error *error)
{
    Builder builder = {.scope = scope, .facts = facts};
    const bool built = build(&builder, error);
    list_free(&builder.writable);
    return built;
}
