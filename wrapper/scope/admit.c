#include "wrapper/scope/admit.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/names.h"

static const char *const kernel_folders[] = {"/proc", "/sys", "/dev"};

/* A redirection within a folder does no harm if the user named the path, or grants that folder. */
static bool escapes(const Builder *builder, const Candidate *candidate, const char *folder)
{
    return !path_within(candidate->path.real, folder) ||
           (candidate->need != NEED_REQUIRED && !set_has(&builder->writable, folder));
}

static bool is_tainted(const Builder *builder, const Candidate *candidate, const char *path,
                       bool only_outwards)
{
    EACH(taint, &builder->facts->taints)
        if (text_equal(taint->path, path))
            EACH(folder, &taint->folders)
                if (!only_outwards || escapes(builder, candidate, *folder))
                    return true;
    return false;
}

const char *tainted_by(const Builder *builder, const Candidate *candidate, bool only_outwards)
{
    if (candidate->derived_from != NULL &&
        is_tainted(builder, candidate, candidate->derived_from, only_outwards))
        return candidate->derived_from;
    if (candidate->first_derived_from != NULL &&
        is_tainted(builder, candidate, candidate->first_derived_from, only_outwards))
        return candidate->first_derived_from;
    EACH(link, &candidate->path.links) {
        if (is_tainted(builder, candidate, link->path, only_outwards))
            return link->path;
        EACH(folder, &builder->writable.list)
            if (!candidate->links_are_pinned && path_within(link->path, *folder) &&
                !(only_outwards && path_within(candidate->path.real, *folder)))
                return link->path;
    }
    return NULL;
}

static const Rule *protection_of(const Scope *scope, const char *path)
{
    autorules matches = scope_matches(scope, path);
    EACH(rule, &matches)
        if ((*rule)->zone == ZONE_PROTECTED && (*rule)->purpose != PURPOSE_BINARY)
            return *rule;
    return NULL;
}

static bool refuse(const Scope *scope, const Candidate *candidate, const char *cause, Error *error)
{
    autofree char *path = path_abbreviate(candidate->path.given, scope->home);
    autofree char *origin = origin_describe(candidate->origin, scope->home);
    return candidate->purpose == PURPOSE_WORKSPACE
               ? fail(error, _("cannot work in %s (%s): %s"), path, origin, cause)
               : fail(error, _("cannot grant %s (%s): %s"), path, origin, cause);
}

static bool check_kind(const Scope *scope, const Candidate *candidate, Error *error)
{
    const FileKind kind = candidate->path.file_id.kind;
    if (kind == KIND_MISSING || kind == KIND_UNKNOWN)
        return refuse(scope, candidate, translate_errno(candidate->path.error), error);
    if (candidate->purpose == PURPOSE_WORKSPACE && kind != KIND_FOLDER)
        return refuse(scope, candidate, _("not a folder"), error);
    if (candidate->purpose != PURPOSE_DEVICE &&
        (kind == KIND_SPECIAL) != (candidate->purpose == PURPOSE_SERVICE))
        return refuse(scope, candidate, _("it is neither a file nor a folder"), error);
    return true;
}

static bool check_position(const Builder *builder, const Candidate *candidate, Error *error)
{
    const Scope *scope = builder->scope;
    const char *path = candidate->path.real;
    EACH(home, &builder->facts->homes) {
        if (path_within(*home, path) &&
            !(candidate->origin.layer == LAYER_FEATURE && candidate->zone == ZONE_READ_ONLY)) {
            refuse(scope, candidate, _("that would show your whole home"), error);
            return advise(error, "%s", _("Name the project's own folder instead."));
        }
    }
    for (size_t i = 0; i < COUNT(kernel_folders); i++)
        if (path_within(path, kernel_folders[i]) && !path_below(path, "/dev/shm") &&
            candidate->purpose != PURPOSE_DEVICE)
            return refuse(scope, candidate, _("it belongs to the kernel"), error);

    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_SESSION && path_within(rule->path, path))
            return refuse(scope, candidate, _("the sandbox has its own; name a folder in it"),
                          error);

    const Verdict verdict = scope_decide(scope, path);
    if (verdict.zone == ZONE_BLOCKED) {
        autofree char *rule = rule_describe(verdict.rule, scope->home);
        refuse(scope, candidate, _("it is blocked, and no grant lifts a block"), error);
        advise(error, _("Blocked by: %s"), rule);
        EACH(block, &builder->facts->candidates)
            if (block->zone == ZONE_BLOCKED && block->path.links.count > 0 &&
                text_equal(block->path.real, verdict.rule->path))
                advise(error, _("That is where the link %s leads."), block->path.given);
        return false;
    }
    return true;
}

static bool refuse_tainted(const Scope *scope, const Candidate *candidate, const char *link,
                           Error *error)
{
    autofree char *through = path_abbreviate(link, scope->home);
    autofree char *target = path_abbreviate(candidate->path.real, scope->home);
    autofree char *cause =
        xasprintf(_("it leads to %s through %s, which a sandbox can write"), target, through);
    refuse(scope, candidate, cause, error);
    return advise(error, _("If that is the place you mean, name %s itself."), target);
}

static bool check_trust(Builder *builder, const Candidate *candidate, Error *error)
{
    const bool opens = candidate->zone == ZONE_WRITABLE &&
                       protection_of(builder->scope, candidate->path.real) != NULL;
    const Verdict so_far = scope_decide(builder->scope, candidate->path.real);
    const bool overrides = candidate->zone == ZONE_WRITABLE && so_far.zone == ZONE_READ_ONLY &&
                           so_far.rule->purpose != PURPOSE_SYSTEM;
    const bool only_narrows = candidate->zone == ZONE_READ_ONLY && zone_is_readable(so_far.zone);
    const char *link = tainted_by(builder, candidate, !opens && !overrides);
    if (link != NULL && !only_narrows) {
        if (candidate->need != NEED_REQUIRED)
            scope_notice(builder->scope, NOTICE_DISTRUSTED, candidate->path.given);
        return refuse_tainted(builder->scope, candidate, link, error);
    }
    if (opens)
        scope_notice(builder->scope, NOTICE_OPENED, candidate->path.real);
    return true;
}

static bool check_bounds(const Scope *scope, const Candidate *candidate, Error *error)
{
    if (!path_within(candidate->path.real, candidate->within))
        return refuse(scope, candidate,
                      _("a project file can grant only what lies in its own folder"), error);
    autofree char *inner = xasprintf("/%s/", path_rest(candidate->path.real, candidate->within));
    const bool is_protected =
        protection_of(scope, candidate->path.real) != NULL || strstr(inner, "/.git/") != NULL;
    return candidate->zone != ZONE_WRITABLE || !is_protected ||
           refuse(scope, candidate, _("a project file cannot open a protected path"), error);
}

/* A project's own file cannot make writable what the user has made read-only there. */
static bool is_overruled(const Facts *facts, const Candidate *candidate)
{
    EACH(other, &facts->candidates)
        if (other->zone == ZONE_READ_ONLY && other->need == NEED_REQUIRED &&
            other->within == NULL && path_within(other->path.real, candidate->within) &&
            path_within(candidate->path.real, other->path.real))
            return true;
    return false;
}

Admission admit_grant(Builder *builder, const Candidate *candidate, Error *error)
{
    const Facts *facts = builder->facts;
    const bool is_projects = candidate->within != NULL;
    const bool required = candidate->need == NEED_REQUIRED;
    AUTO(error_free) Error objection = {0};
    const bool in_bounds = !is_projects || check_bounds(builder->scope, candidate, &objection);
    if (in_bounds && !required && candidate->path.file_id.kind == KIND_MISSING)
        return LEAVE_OUT;
    const bool overruled = in_bounds && is_projects && is_overruled(facts, candidate);
    if (overruled)
        refuse(builder->scope, candidate, _("you have made it read-only"), &objection);
    else if (in_bounds && check_kind(builder->scope, candidate, &objection) &&
             check_position(builder, candidate, &objection) &&
             check_trust(builder, candidate, &objection))
        return ADMIT;

    const bool matters =
        facts->only_required == NULL || (candidate->origin.layer == LAYER_LIVE &&
                                         text_equal(candidate->path.given, facts->only_required));
    if (matters && (!in_bounds || (required && !overruled))) {
        list_extend(&error->lines, &objection.lines);
        return REFUSE_START;
    }
    if (facts->left_out != NULL)
        list_add_new(facts->left_out, objection.lines.items[0]);
    return LEAVE_OUT;
}
