#include "wrapper/seatbelt/extensions.h"

#include "base/path.h"
#include "base/text.h"
#include "wrapper/seatbelt/rights.h"

/* The presets block many paths that do not exist, and the profile has no room for them all. */
static bool is_excepted(const Scope *scope, const Rule *rule)
{
    return rule->zone == ZONE_BLOCKED &&
           (rule->file_id.kind != KIND_MISSING || !layer_is_preset(rule->origin.layer)) &&
           scope_decide(scope, rule->path).zone == ZONE_BLOCKED;
}

static List excepted_paths(const Scope *scope)
{
    List paths = {0};
    EACH(rule, &scope->rules)
        if (is_excepted(scope, rule))
            list_add_new(&paths, rule->path);
    return paths;
}

static void write_allowance(Writer *writer, const char *operations, const char *filters,
                            const List *excepted)
{
    buffer_printf(&writer->text, "(allow %s\n  (require-all %s", operations, filters);
    EACH(path, excepted) {
        buffer_add(&writer->text, "\n    (require-not ");
        write_filter(writer, "subpath", *path);
        buffer_add(&writer->text, ")");
    }
    buffer_add(&writer->text, "))\n");
}

#define HOLDS(class) "(extension \"" class "\")"

void write_extensions(Writer *writer)
{
    autolist excepted = excepted_paths(writer->scope);
    write_heading(writer, "Live grants, but for the blocked paths in them.");
    write_allowance(writer, READING,
                    "(require-any " HOLDS(EXTENSION_READ) " " HOLDS(EXTENSION_WRITE) ")",
                    &excepted);
    write_allowance(writer, WRITING, HOLDS(EXTENSION_WRITE), &excepted);
    write_allowance(writer, LOOKING, HOLDS(EXTENSION_TRAVERSE) " (vnode-type DIRECTORY)",
                    &excepted);
}

static bool is_within_any(const char *path, const List *folders)
{
    EACH(folder, folders)
        if (path_within(path, *folder))
            return true;
    return false;
}

static bool can_cross(const Scope *start, const char *folder)
{
    EACH(rule, &start->rules)
        if (path_within(rule->path, folder) && rights_at(start, rule->path) != RIGHTS_NONE)
            return true;
    return path_within(start->home, folder) || rights_at(start, folder) != RIGHTS_NONE;
}

static void add_wanted(List *wanted, const char *class, const char *path)
{
    autofree char *entry = xasprintf("%s=%s", class, path);
    list_add_new(wanted, entry);
}

static void add_traversal(const Scope *start, const char *path, List *wanted)
{
    autofree char *top = xstrdup(path);
    autofree char *above = path_parent(path);
    for (; !can_cross(start, above); path_ascend(above))
        path_ascend(top);
    if (!text_equal(top, path))
        add_wanted(wanted, EXTENSION_TRAVERSE, top);
}

/* A rename in a writable tree could carry a path out from under its rule. */
static bool has_rule_below(const Scope *scope, const char *folder)
{
    EACH(rule, &scope->rules)
        if (path_below(rule->path, folder) && rule->purpose != PURPOSE_REVOKED)
            return true;
    EACH(link, &scope->links)
        if (link->pinned && path_within(link->path, folder))
            return true;
    return false;
}

typedef struct {
    const Scope *start;
    const Scope *next;
    List excepted;
    List readable; /* through extensions */
    List writable;
} Outcome;

/* Rights change only at the paths of rules, so agreeing at all of these is agreeing everywhere. */
static bool agrees_at_rules(const Outcome *outcome, const Scope *scope)
{
    EACH(rule, &scope->rules) {
        autofree char *path = rule_example(rule);
        unsigned rights = rights_at(outcome->start, path);
        if (!is_within_any(path, &outcome->excepted))
            rights |= (is_within_any(path, &outcome->readable) ? RIGHTS_READ : 0U) |
                      (is_within_any(path, &outcome->writable) ? RIGHTS_ALL : 0U);
        if (rights != rights_at(outcome->next, path))
            return false;
    }
    return true;
}

bool extensions_choose(const Scope *start, const Scope *next, List *wanted)
{
    Outcome outcome = {start, next, .excepted = excepted_paths(start)};
    bool is_possible = true;
    EACH(rule, &next->rules) {
        const Verdict verdict = scope_decide(next, rule->path);
        const Rights rights = rights_of(verdict);
        if (verdict.rule != rule || (rights & ~rights_at(start, rule->path)) == 0)
            continue;
        const bool writes = rights == RIGHTS_ALL;
        is_possible &=
            rule->purpose != PURPOSE_SERVICE && !rule_is_prefix(rule) &&
            !(writes && (has_rule_below(next, rule->path) || has_rule_below(start, rule->path)));
        list_add(writes ? &outcome.writable : &outcome.readable, rule->path);
        add_wanted(wanted, writes ? EXTENSION_WRITE : EXTENSION_READ, rule->path);
        add_traversal(start, rule->path, wanted);
    }
    is_possible =
        is_possible && agrees_at_rules(&outcome, start) && agrees_at_rules(&outcome, next);
    list_free(&outcome.excepted);
    list_free(&outcome.readable);
    list_free(&outcome.writable);
    return is_possible;
}
