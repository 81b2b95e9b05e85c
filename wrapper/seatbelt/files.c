/* The file rules. Access can change only at a rule's path, so scope_decide() is asked there. */
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/names.h"
#include "wrapper/seatbelt/extensions.h"
#include "wrapper/seatbelt/rights.h"
#include "wrapper/seatbelt/writer.h"

/* A path where access differs from that of the folder around it. */
typedef struct {
    const Rule *rule;
    Verdict verdict;
    Rights outside;
    Rights inside;
} Boundary;

typedef struct {
    Boundary *items;
    size_t count;
} Boundaries;

/* Whatever encloses a rule sorts before it, so that the last match is the longest. */
static int compare_rules(const void *a, const void *b)
{
    const Rule *first = a;
    const Rule *second = b;
    const int order = strcmp(first->path, second->path);
    return order != 0 ? order : rule_is_prefix(second) - rule_is_prefix(first);
}

static Boundaries find_boundaries(const Scope *scope, Rule *sorted)
{
    memcpy(sorted, scope->rules.items, scope->rules.count * sizeof *sorted);
    qsort(sorted, scope->rules.count, sizeof *sorted, compare_rules);

    Boundaries boundaries = {0};
    for (const Rule *rule = sorted; rule < sorted + scope->rules.count; rule++) {
        autofree char *probe = rule_example(rule);
        const Verdict verdict = scope_decide(scope, probe);
        Rights outside = RIGHTS_NONE;
        EACH(boundary, &boundaries)
            if (rule_matches(boundary->rule, probe))
                outside = boundary->inside;
        if (rights_of(verdict) != outside)
            PUSH(&boundaries, (Boundary){rule, verdict, outside, rights_of(verdict)});
    }
    return boundaries;
}

/* `cause` names the errno of a denial, or is NULL for EPERM. */
static void write_rule(Writer *writer, const Boundary *boundary, const char *action,
                       const char *cause)
{
    buffer_printf(&writer->text, "(%s ", action);
    write_filter(writer, rule_is_prefix(boundary->rule) ? "prefix" : "subpath",
                 boundary->rule->path);
    if (cause != NULL)
        buffer_printf(&writer->text, " (with errno %s)", cause);
    if (text_starts(action, "deny") && writer->scope->denial_tag != NULL)
        buffer_printf(&writer->text, " (with message \"%s\")", writer->scope->denial_tag);
    buffer_printf(&writer->text, ") ; %s\n", purpose_names[boundary->verdict.rule->purpose].json);
}

/*
 * Tools carry on without a missing file, but many give up on a forbidden one. So what is hidden
 * seems absent. A blocked path does not, or git would stage its deletion.
 */
static void write_boundary(Writer *writer, const Boundary *boundary)
{
    const unsigned changed = boundary->inside ^ boundary->outside;
    const bool opens = (boundary->inside & changed) != 0;
    autofree char *action =
        xasprintf("%s%s%s", opens ? "allow" : "deny", changed & RIGHTS_READ ? " " READING : "",
                  changed & RIGHTS_WRITE ? opens ? " " WRITING : " " CHANGING : "");
    const bool hides = !opens && boundary->verdict.zone == ZONE_INVISIBLE;
    write_rule(writer, boundary, action, hides ? "ENOENT" : NULL);
    /* base.sb says why this has an errno of its own. */
    if (!opens && changed & RIGHTS_WRITE)
        write_rule(writer, boundary, "deny file-clone", "ENOTSUP");
}

static void add_ancestors(const Scope *scope, const char *path, Rights wanted, List *paths)
{
    autofree char *ancestor = xstrdup(path);
    while (!text_equal(ancestor, "/")) {
        path_ascend(ancestor);
        if (rights_at(scope, ancestor) == wanted)
            list_add_new(paths, ancestor);
    }
}

/* `cd`, realpath(3) and links must stat(2) the hidden folders that they cross, but list none. */
static void write_traversal(Writer *writer, const Boundaries *boundaries)
{
    const Scope *scope = writer->scope;
    autolist ends = {0};
    list_add(&ends, scope->home);
    EACH(link, &scope->links)
        if (!link->pinned)
            list_add(&ends, link->path);
    EACH(boundary, boundaries)
        if (boundary->outside == RIGHTS_NONE)
            list_take(&ends, path_parent(boundary->rule->path));

    autolist crossed = {0};
    EACH(end, &ends) {
        if (rights_at(scope, *end) == RIGHTS_NONE)
            list_add_new(&crossed, *end);
        add_ancestors(scope, *end, RIGHTS_NONE, &crossed);
    }
    list_sort(&crossed);
    write_heading(writer, "The hidden folders and links on the way to what is shown.");
    buffer_add(&writer->text,
               ";; EPERM for a listing: esbuild fails if such a folder seems absent.\n");
    write_literals(writer, "deny file-read*", &crossed);
    write_literals(writer, "allow " LOOKING, &crossed);
    /* Existence is tested on the path as it is spelled, before its links are followed. */
    EACH(link, &scope->links) {
        if (link->pinned || rights_at(scope, link->path) != RIGHTS_NONE)
            continue;
        buffer_add(&writer->text, "(allow file-test-existence ");
        write_filter(writer, "subpath", link->path);
        buffer_add(&writer->text, ")\n");
    }
}

/* Seatbelt's rules match by path, so no folder above such a path may be moved or replaced. */
static void write_pinned(Writer *writer, const Boundaries *boundaries)
{
    const Scope *scope = writer->scope;
    autolist pinned = {0};
    EACH(boundary, boundaries) {
        if (boundary->outside == RIGHTS_ALL)
            add_ancestors(scope, boundary->rule->path, RIGHTS_ALL, &pinned);
        if (boundary->inside == RIGHTS_ALL && boundary->rule->file_id.kind != KIND_FILE &&
            !rule_is_prefix(boundary->rule))
            list_add_new(&pinned, boundary->rule->path);
    }
    EACH(link, &scope->links) {
        if (link->pinned && rights_at(scope, link->path) == RIGHTS_ALL) {
            list_add_new(&pinned, link->path);
            add_ancestors(scope, link->path, RIGHTS_ALL, &pinned);
        }
    }
    list_sort(&pinned);
    write_heading(writer, "Writable folders and links that must stay where they are.");
    write_literals(writer, "deny file-write-unlink file-write-create", &pinned);
}

/* Ends a require-all with an exception for each writable folder that is granted below `folder`. */
static void write_exceptions(Writer *writer, const char *folder)
{
    EACH(rule, &writer->scope->rules) {
        if (rule->zone != ZONE_WRITABLE || rule->file_id.kind != KIND_FOLDER ||
            !path_below(rule->path, folder))
            continue;
        buffer_add(&writer->text, "\n    (require-not ");
        write_filter(writer, "subpath", rule->path);
        buffer_add(&writer->text, ")");
    }
    buffer_add(&writer->text, ")");
}

static void write_clones(Writer *writer)
{
    write_heading(writer, "Cloning a folder would copy its blocked files.");
    buffer_add(&writer->text, "(deny file-clone (vnode-type DIRECTORY) (with errno ENOTSUP))\n");
}

static void write_shared_temp(Writer *writer)
{
    EACH(rule, &writer->scope->rules) {
        if (rule->purpose != PURPOSE_TEMP || rule->zone != ZONE_WRITABLE)
            continue;
        write_heading(writer, "Other programs' FIFOs and sockets in the shared temp folder.");
        buffer_add(&writer->text, "(deny file-read-data file-write* file-link\n  (require-all ");
        write_filter(writer, "subpath", rule->path);
        buffer_add(&writer->text, " (require-any (vnode-type FIFO) (vnode-type SOCKET))))\n");
        buffer_add(&writer->text,
                   ";; A folder could be moved to the private temp folder, to use its sockets.\n"
                   "(deny file-write-unlink\n  (require-all (vnode-type DIRECTORY) ");
        write_filter(writer, "subpath", rule->path);
        write_exceptions(writer, rule->path);
        buffer_add(&writer->text, ")\n");
    }
}

static void write_regex(Writer *writer, const char *before, const Pattern *pattern,
                        const char *after)
{
    autofree char *regex = pattern_to_regex(pattern);
    buffer_add(&writer->text, before);
    write_filter(writer, "regex", regex);
    buffer_add(&writer->text, after);
}

/* The matches of the start have rules of their own. This is for those that appear later. */
static void write_pattern(Writer *writer, const Pattern *pattern)
{
    const Patterns *patterns = &writer->scope->patterns;
    write_heading(writer, "A blocked pattern, its exceptions, and the folders that it leaves out.");
    write_regex(writer, "(deny " READING " " WRITING "\n  (require-all ", pattern, "");
    EACH(later, patterns)
        if (pattern_yields_to(pattern, later))
            write_regex(writer, "\n    (require-not ", later, ")");
    for (const char *const *name = pruned_folders; *name != NULL; name++) {
        const Pattern pruned = {.root = pattern->root, .glob = *name, .only_folders = true};
        if (patterns_prune(patterns, *name))
            write_regex(writer, "\n    (require-not ", &pruned, ")");
    }
    buffer_add(&writer->text, "))\n");
}

void write_files(Writer *writer)
{
    autofree Rule *sorted = xcalloc(writer->scope->rules.count, sizeof *sorted);
    const Boundaries boundaries = find_boundaries(writer->scope, sorted);
    write_heading(writer, "The zones, from the outside in.");
    EACH(boundary, &boundaries)
        write_boundary(writer, boundary);
    write_traversal(writer, &boundaries);
    write_extensions(writer);
    EACH(pattern, &writer->scope->patterns)
        if (!pattern->is_exception)
            write_pattern(writer, pattern);
    write_pinned(writer, &boundaries);
    write_clones(writer);
    write_shared_temp(writer);
    free(boundaries.items);
}
