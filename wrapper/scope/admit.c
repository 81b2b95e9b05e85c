/* What can be granted, and what the user is told about what cannot. */
#include <string.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/builder.h"
#include "wrapper/scope/names.h"

static const char *const kernel_folders[] = {"/proc", "/sys", "/dev"};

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
    const Verdict so_far = scope_decide(builder->scope, claim->place.real);
    const bool overrides = claim->zone == ZONE_WRITABLE && so_far.zone == ZONE_READ_ONLY &&
                           so_far.rule->purpose != PURPOSE_SYSTEM;
    const bool only_narrows = claim->zone == ZONE_READ_ONLY && zone_is_readable(so_far.zone);
    const char *link = steered_by(builder, claim, !opens && !overrides);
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

Admission admit_grant(Builder *builder, const Claim *claim, Error *error)
{
    const bool required = claim->need == NEED_REQUIRED;
    if (claim->within != NULL && !check_bounds(builder->scope, claim, error))
        return REFUSE_START;
    if ((claim->within != NULL && is_overruled(builder->facts, claim)) ||
        (!required && claim->place.identity.kind == KIND_MISSING))
        return LEAVE_OUT;
    AUTO(error_free) Error ignored = {0};
    Error *objection = required ? error : &ignored;
    if (check_kind(builder->scope, claim, objection) && check_position(builder, claim, objection) &&
        check_trust(builder, claim, objection))
        return ADMIT;
    return required ? REFUSE_START : LEAVE_OUT;
}
