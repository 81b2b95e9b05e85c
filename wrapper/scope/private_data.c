#include "wrapper/scope/private_data.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"

/* The name is part of the stored format. */
static const char *place_for(const Scope *scope, const Facts *facts, const char *kind,
                             const char *path)
{
    autofree char *shown = path_abbreviate(path, scope->home);
    autofree char *name = launcher_short_name(path_name(shown));
    autofree char *place =
        xasprintf("%s/%s/%s-%016" PRIx64, facts->private_store, kind, name, text_hash(shown));
    return intern(place);
}

static bool is_built_in_block(const Rule *rule)
{
    return rule->purpose == PURPOSE_SECRET || rule->purpose == PURPOSE_PRIVATE_KEYS;
}

/* A built-in block is about the machine's files, so the sandbox may have its own in their place. */
static bool is_merely_hidden(const Scope *scope, const char *path)
{
    autofree char *parent = path_parent(path);
    const Verdict around = scope_decide(scope, parent);
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_BLOCKED
                ? path_within(path, rule->path) && !is_built_in_block(rule)
                : rule->zone != ZONE_PROTECTED && text_equal(rule->path, path))
            return false;
    return around.zone == ZONE_INVISIBLE && !path_within(scope->home, path);
}

/* Without mounts the folder itself stays hidden, and a variable leads tools to the private one. */
bool private_data_add_folder(Scope *scope, const Facts *facts, const Candidate *candidate)
{
    const ResolvedPath *path = &candidate->path;
    const FileKind kind = path->file_id.kind;
    if (facts->private_store == NULL || (kind != KIND_FOLDER && kind != KIND_MISSING) ||
        !is_merely_hidden(scope, path->real))
        return false;
    scope_add_rule(scope,
                   &(Rule){path->real, scope->restricts_missing ? ZONE_INVISIBLE : ZONE_PRIVATE,
                           PURPOSE_PRIVATE_DATA, candidate->origin, .file_id.kind = KIND_FOLDER,
                           .kept_in = place_for(scope, facts, "folders", path->real)});
    return true;
}

static bool is_tools_folder(const Scope *scope, const Rule *rule)
{
    const bool is_for_tools = rule->purpose == PURPOSE_PROGRAM || rule->purpose == PURPOSE_STARTUP;
    return rule->zone == ZONE_READ_ONLY && rule->file_id.kind == KIND_FOLDER && is_for_tools &&
           path_below(rule->path, scope->home);
}

/*
 * What the user has made read-only refuses writes. An overlay also keeps the guard from seeing what
 * the machine puts at a blocked path, so nothing in it may need the guard. A file that
 * exists does not: an overlay keeps its cover even if it is replaced.
 */
static bool forbids_copy(const Rule *other, const Rule *folder)
{
    const bool is_users =
        other->purpose == PURPOSE_WORKSPACE ||
        (other->purpose == PURPOSE_GRANT && !layer_is_preset(other->origin.layer));
    const bool is_secret_file =
        other->purpose == PURPOSE_SECRET && other->file_id.kind == KIND_FILE;
    if (path_within(other->path, folder->path))
        return is_users ||
               (!is_secret_file && other->zone != ZONE_READ_ONLY && other->zone != ZONE_PROTECTED);
    return path_within(folder->path, other->path) &&
           (is_users || other->zone == ZONE_WRITABLE || other->zone == ZONE_BLOCKED);
}

static bool can_be_copied(const Scope *scope, const Rule *folder)
{
    EACH(other, &scope->rules)
        if (forbids_copy(other, folder))
            return false;
    return true;
}

static const Rule *outermost_copy(const Scope *scope, const char *path)
{
    autorules matches = scope_matches(scope, path);
    const Rule *found = NULL;
    EACH(rule, &matches)
        if (rule_is_copy_on_write(*rule) &&
            (found == NULL || path_below(found->path, (*rule)->path)))
            found = *rule;
    return found;
}

const Rule *private_data_around(const Scope *scope, const char *path)
{
    autorules matches = scope_matches(scope, path);
    const Rule *found = NULL;
    EACH(rule, &matches)
        if ((*rule)->purpose == PURPOSE_PRIVATE_DATA &&
            (found == NULL || path_below((*rule)->path, found->path)))
            found = *rule;
    return found;
}

static const char *place_for_copy(const Scope *scope, const Facts *facts, const Rule *rule)
{
    if (!scope->restricts_missing)
        return facts->can_overlay ? place_for(scope, facts, "changes", rule->path) : NULL;
    const Rule *around = private_data_around(scope, rule->path);
    autofree char *place =
        around ? path_join(around->kept_in, path_rest(rule->path, around->path)) : NULL;
    return place ? intern(place) : NULL;
}

void private_data_add_copies(Scope *scope, const Facts *facts)
{
    if (facts->private_store == NULL)
        return;
    EACH(rule, &scope->rules)
        if (is_tools_folder(scope, rule) && can_be_copied(scope, rule))
            rule->kept_in = place_for_copy(scope, facts, rule);
    /* A folder within another is part of that one's copy. */
    EACH(rule, &scope->rules) {
        const Rule *outer = rule->zone == ZONE_READ_ONLY ? outermost_copy(scope, rule->path) : NULL;
        if (outer != NULL)
            rule->kept_in = text_equal(outer->path, rule->path) ? outer->kept_in : NULL;
    }
}

char *private_data_locate(const Scope *scope, const char *path)
{
    const Verdict verdict = scope_decide(scope, path);
    const Rule *rule = verdict.rule;
    if (verdict.zone == ZONE_READ_ONLY)
        rule = outermost_copy(scope, path);
    /* The machine's secret stays blocked, and its place in a private folder is free. */
    if (verdict.zone == ZONE_BLOCKED && is_built_in_block(rule) && rule->reads_as == NULL)
        rule = private_data_around(scope, path);
    if (rule == NULL || rule->kept_in == NULL)
        return NULL;
    return xasprintf("%s%s", rule->kept_in, path + strlen(rule->path));
}

char *private_data_layer(const char *kept_in, unsigned layer)
{
    return layer == 0 ? xstrdup(kept_in) : xasprintf("%s.%u", kept_in, layer);
}

char *private_data_work(const char *kept_in, unsigned layer)
{
    return xasprintf("%s.work-%u", kept_in, layer);
}
