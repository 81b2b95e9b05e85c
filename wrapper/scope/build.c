#include "wrapper/scope/build.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/admit.h"
#include "wrapper/scope/private_data.h"
#include "wrapper/scope/state.h"

static void add_links(Scope *scope, const Candidate *candidate)
{
    const bool must_stay_read_only =
        candidate->zone == ZONE_READ_ONLY &&
        (candidate->need == NEED_REQUIRED || candidate->within != NULL);
    EACH(link, &candidate->path.links) {
        links_add(&scope->links,
                  &(Link){link->path, link->target, zone_restricts(candidate->zone)});
        if (must_stay_read_only)
            links_add(&scope->links, &(Link){link->path, link->target, true});
    }
}

static void add_rule(Scope *scope, const Candidate *candidate)
{
    scope_add_rule(scope, &(Rule){candidate->path.real, candidate->zone, candidate->purpose,
                                  candidate->origin, candidate->path.file_id, candidate->naming,
                                  .kept_in = candidate->kept_in, .pattern = candidate->pattern});
    add_links(scope, candidate);
}

static bool add_if_admitted(Builder *builder, const Candidate *candidate, Error *error)
{
    const Admission admission = admit_grant(builder, candidate, error);
    if (admission == ADMIT)
        add_rule(builder->scope, candidate);
    return admission != REFUSE_START;
}

/*
 * These are judged after all other grants, because one that then adds nothing can be left out
 * without a word, even if a sandbox may have redirected it.
 */
static bool is_deferred(const Builder *builder, const Candidate *candidate)
{
    return candidate->need == NEED_IF_HIDDEN ||
           tainted_by(builder, candidate, candidate->zone != ZONE_WRITABLE) != NULL;
}

static bool adds_nothing(const Scope *scope, const Candidate *candidate)
{
    const Zone zone = scope_decide(scope, candidate->path.real).zone;
    const bool narrows = candidate->within != NULL ||
                         (candidate->need == NEED_REQUIRED && candidate->zone == ZONE_READ_ONLY);
    return candidate->path.file_id.kind != KIND_MISSING && !narrows &&
           (candidate->zone == ZONE_WRITABLE ? zone_is_writable(zone) : zone_is_readable(zone));
}

static bool add_grants(Builder *builder, Error *error)
{
    EACH(candidate, &builder->facts->candidates)
        if (candidate_is_grant(candidate) && !is_deferred(builder, candidate) &&
            !add_if_admitted(builder, candidate, error))
            return false;
    EACH(candidate, &builder->facts->candidates) {
        if (!candidate_is_grant(candidate) || !is_deferred(builder, candidate))
            continue;
        if (!adds_nothing(builder->scope, candidate)) {
            if (!add_if_admitted(builder, candidate, error))
                return false;
        } else if (tainted_by(builder, candidate, true) == NULL) {
            add_links(builder->scope, candidate);
        }
    }
    return true;
}

static bool is_state_folder(const Facts *facts, const char *path)
{
    EACH(watch, &facts->watches)
        if (watch->kind == WATCH_STATE && text_equal(watch->path, path))
            return true;
    return false;
}

/*
 * Programs save a file by writing another beside it and renaming that, so those names are granted.
 * An agent also locks its state folder, as with ~/.claude.lock.
 */
static void add_siblings(Scope *scope, const Facts *facts)
{
    static const char *const endings[] = {".lock", ".tmp", "~"};
    const size_t count = scope->rules.count;
    for (size_t i = 0; i < count; i++) {
        const Rule file = scope->rules.items[i];
        if (file.zone != ZONE_WRITABLE || !zone_is_writable(scope_decide(scope, file.path).zone))
            continue;
        const size_t granted =
            file.file_id.kind == KIND_FILE ? COUNT(endings) : is_state_folder(facts, file.path);
        for (size_t j = 0; j < granted; j++) {
            autofree char *start = xasprintf("%s%s", file.path, endings[j]);
            const Verdict so_far = scope_decide(scope, start);
            const bool decided = so_far.rule != NULL && text_equal(so_far.rule->path, start);
            if (!decided && !list_has(&facts->lock_files, start) &&
                (so_far.zone == ZONE_INVISIBLE || so_far.zone == ZONE_READ_ONLY))
                scope_add_rule(
                    scope, &(Rule){start, ZONE_WRITABLE, PURPOSE_SIBLING, .origin = file.origin});
        }
    }
}

/* The transcripts of a project's subfolders have names that start like the project's own. */
static void add_subfolder_transcripts(Scope *scope)
{
    const size_t count = scope->rules.count;
    for (size_t i = 0; i < count; i++) {
        const Rule own = scope->rules.items[i];
        if (own.zone != ZONE_WRITABLE || own.naming == NULL || scope->workspace == NULL)
            continue;
        autofree char *slash = naming_encode(own.naming, "/");
        autofree char *start = xasprintf("%s%s", own.path, slash);
        scope_add_rule(scope, &(Rule){start, ZONE_WRITABLE, PURPOSE_SIBLING, .origin = own.origin});
    }
}

/* A block that cannot be enforced must refuse the start, or the user would rely on it. */
static bool check_restriction(Scope *scope, const Candidate *candidate, Error *error)
{
    const FileKind kind = candidate->path.file_id.kind;
    const bool is_users =
        candidate->purpose == PURPOSE_BLOCK && !layer_is_preset(candidate->origin.layer);
    if (kind != KIND_UNKNOWN && !(is_users && kind == KIND_MISSING))
        return true;

    autofree char *path = path_abbreviate(candidate->path.given, scope->home);
    if (kind == KIND_MISSING && strchr(candidate->path.given, '*') != NULL) {
        autofree char *origin = origin_describe(candidate->origin, scope->home);
        return fail(error,
                    _("cannot block %s (%s): patterns are not expanded here; use --block-pattern"),
                    path, origin);
    }
    autofree char *parent = path_parent(candidate->path.real);
    if (!zone_is_readable(scope_decide(scope, parent).zone))
        return true;
    if (kind == KIND_UNKNOWN) {
        fail(error, _("cannot protect %s: %s"), path, translate_errno(candidate->path.error));
        return candidate->path.error == EACCES &&
               advise(error, "%s", _("Open the folders above it again (chmod u+rx)."));
    }
    if (!scope->restricts_missing)
        scope_notice(scope, NOTICE_NOT_YET_BLOCKED, candidate->path.real);
    return true;
}

static void add_private_data(Builder *builder)
{
    EACH(candidate, &builder->facts->candidates)
        if (candidate->purpose == PURPOSE_PRIVATE_DATA &&
            tainted_by(builder, candidate, false) == NULL &&
            private_data_add_folder(builder->scope, builder->facts, candidate))
            add_links(builder->scope, candidate);
    private_data_add_copies(builder->scope, builder->facts);
}

/* The writable paths, and the folders above them. */
static Set writable_and_above(const Scope *scope)
{
    Set paths = {0};
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_WRITABLE)
            set_add_with_ancestors(&paths, rule->path);
    return paths;
}

static bool touches_writable(const Scope *scope, const Set *above, const char *path)
{
    autorules matches = scope_matches(scope, path);
    EACH(rule, &matches)
        if ((*rule)->zone == ZONE_WRITABLE)
            return true;
    return set_has(above, path);
}

/* Its index can be written also where only a subfolder of its work tree can. */
static Set writable_repositories(const Scope *scope, const Facts *facts, const Set *above)
{
    Set roots = {0};
    EACH(watch, &facts->watches)
        if (watch_is_for_repository(watch->kind) && touches_writable(scope, above, watch->path))
            set_add(&roots, watch->path);
    return roots;
}

static void remove_needless_protections(Scope *scope, const Set *above, const Set *repositories)
{
    autopositions needless = {0};
    EACH(rule, &scope->rules) {
        if (rule->zone != ZONE_PROTECTED || touches_writable(scope, above, rule->path))
            continue;
        /* The watch on a repository tells by git's rules what was there at the start. */
        autofree char *parent = path_parent(rule->path);
        if (rule->purpose != PURPOSE_GIT || !set_has_around(repositories, parent))
            PUSH(&needless, (size_t)(rule - scope->rules.items));
    }
    scope_remove_rules(scope, &needless);
}

static void notice_what_is_hidden(Scope *scope, const Facts *facts)
{
    EACH(resolved, &facts->loaded)
        if (scope_hidden_link(scope, &resolved->links) != NULL ||
            !zone_is_readable(scope_decide(scope, resolved->real).zone))
            scope_notice(scope, NOTICE_NOT_GRANTED, resolved->given);
    EACH(path, &facts->distrusted)
        if (!zone_is_readable(scope_decide(scope, *path).zone))
            scope_notice(scope, NOTICE_DISTRUSTED, *path);
}

static void add_watches(Scope *scope, const Facts *facts, const Set *repositories)
{
    EACH(watch, &facts->watches)
        if (watch->kind == WATCH_OWN_FILE ||
            (watch_is_for_repository(watch->kind) && set_has(repositories, watch->path)) ||
            zone_is_writable(verdict_once_present(scope_decide(scope, watch->path))))
            watches_add_copy(&scope->watches, watch);
    list_extend(&scope->command_keys, &facts->command_keys);
    /* The guard shows a replaced file anew, so a file matters only if writes to it could be lost.
     */
    EACH(rule, &scope->rules) {
        const bool is_named =
            rule->purpose == PURPOSE_GRANT && !layer_is_preset(rule->origin.layer);
        if (rule->zone == ZONE_WRITABLE
                ? rule->purpose != PURPOSE_DEVICE && rule->purpose != PURPOSE_TEMP &&
                      !rule_is_prefix(rule)
                : rule->zone == ZONE_READ_ONLY && rule->file_id.kind == KIND_FOLDER &&
                      (is_named || rule->purpose == PURPOSE_WORKSPACE))
            watches_add(&scope->watches, rule->path, WATCH_GRANT);
    }
}

static bool build(Builder *builder, Error *error)
{
    Scope *scope = builder->scope;
    const Facts *facts = builder->facts;
    EACH(candidate, &facts->candidates) {
        if (candidate->zone == ZONE_WRITABLE)
            set_add(&builder->writable, candidate->path.real);
    }
    EACH(candidate, &facts->candidates) {
        const bool tainted =
            candidate->zone == ZONE_UNBLOCKED && tainted_by(builder, candidate, false);
        if (!candidate_is_grant(candidate) && candidate->purpose != PURPOSE_PRIVATE_DATA &&
            !tainted)
            add_rule(scope, candidate);
    }
    if (!add_grants(builder, error))
        return false;
    EACH(candidate, &facts->candidates)
        if (zone_restricts(candidate->zone) && !check_restriction(scope, candidate, error))
            return false;
    if (scope->restricts_missing) {
        add_siblings(scope, facts);
        add_subfolder_transcripts(scope);
    }
    autoset above = writable_and_above(scope);
    autoset repositories = writable_repositories(scope, facts, &above);
    remove_needless_protections(scope, &above, &repositories);
    add_private_data(builder);
    notice_what_is_hidden(scope, facts);
    add_watches(scope, facts, &repositories);
    return true;
}

bool scope_build(Scope *scope, const Facts *facts, Error *error)
{
    Builder builder = {.scope = scope, .facts = facts};
    const bool built = build(&builder, error);
    set_free(&builder.writable);
    return built;
}
