/*
 * The zones. Access can change only where a rule's path begins, so scope_decide() is asked
 * there.
 */
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/names.h"
#include "wrapper/seatbelt/writer.h"

#define READING "file-read* process-exec"
#define WRITING "file-write* file-link file-clone"

typedef enum {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_WRITE
} Access;

/* A place where access differs from that around it. */
typedef struct {
    const Rule *rule;
    Purpose purpose; /* of the rule that decides there */
    Access around;
    Access within;
} Border;

typedef struct {
    Border *items;
    size_t count;
} Borders;

static Access access_of(Verdict verdict)
{
    if (verdict.zone == ZONE_PRIVATE)
        return verdict.rule->purpose == PURPOSE_KERNEL ? ACCESS_NONE : ACCESS_WRITE;
    if (zone_is_writable(verdict.zone))
        return ACCESS_WRITE;
    return zone_is_readable(verdict.zone) ? ACCESS_READ : ACCESS_NONE;
}

static Access access_at(const Scope *scope, const char *path)
{
    return access_of(scope_decide(scope, path));
}

/* Whatever encloses a rule sorts before it, so that the last match is the longest. */
static int compare_rules(const void *a, const void *b)
{
    const Rule *first = a;
    const Rule *second = b;
    const int order = strcmp(first->path, second->path);
    return order != 0 ? order : rule_is_prefix(second) - rule_is_prefix(first);
}

static Borders find_borders(const Scope *scope, Rule *sorted)
{
    memcpy(sorted, scope->rules.items, scope->rules.count * sizeof *sorted);
    qsort(sorted, scope->rules.count, sizeof *sorted, compare_rules);

    Borders borders = {0};
    for (const Rule *rule = sorted; rule < sorted + scope->rules.count; rule++) {
        autofree char *probe = xasprintf("%s%s", rule->path, rule_is_prefix(rule) ? "\001" : "");
        const Verdict verdict = scope_decide(scope, probe);
        Access around = ACCESS_NONE;
        EACH(border, &borders)
            if (rule_matches(border->rule, probe))
                around = border->within;
        if (access_of(verdict) != around)
            PUSH(&borders, (Border){rule, verdict.rule->purpose, around, access_of(verdict)});
    }
    return borders;
}

static void write_border(Writer *writer, const Border *border)
{
    const bool opens = border->within > border->around;
    const Access least = opens ? border->around : border->within;
    const Access max = opens ? border->within : border->around;
    buffer_printf(&writer->text, "(%s%s%s ", opens ? "allow" : "deny",
                  least == ACCESS_NONE ? " " READING : "", max == ACCESS_WRITE ? " " WRITING : "");
    write_filter(writer, rule_is_prefix(border->rule) ? "prefix" : "subpath", border->rule->path);
    if (!opens && writer->scope->denial_tag != NULL)
        buffer_printf(&writer->text, " (with message \"%s\")", writer->scope->denial_tag);
    buffer_printf(&writer->text, ") ; %s\n", purpose_names[border->purpose].json);
}

static void add_ancestors(const Scope *scope, const char *path, Access wanted, List *paths)
{
    autofree char *ancestor = xstrdup(path);
    while (!text_equal(ancestor, "/")) {
        path_ascend(ancestor);
        if (access_at(scope, ancestor) == wanted)
            list_add_new(paths, ancestor);
    }
}

/* `cd`, realpath(3) and every link that a path crosses need stat(2), but no listing. */
static void write_ways(Writer *writer, const Borders *borders)
{
    const Scope *scope = writer->scope;
    autolist ends = {0};
    list_add(&ends, scope->home);
    EACH(link, &scope->links)
        if (!link->pinned)
            list_add(&ends, link->path);
    EACH(border, borders)
        if (border->around == ACCESS_NONE)
            list_take(&ends, path_parent(border->rule->path));

    autolist ways = {0};
    EACH(end, &ends) {
        if (access_at(scope, *end) == ACCESS_NONE)
            list_add_new(&ways, *end);
        add_ancestors(scope, *end, ACCESS_NONE, &ways);
    }
    list_sort(&ways);
    write_heading(writer, "The hidden folders and links on the way to what is shown.");
    write_literals(writer, "allow file-read-metadata", &ways);
}

/* A rule knows only a name, so no folder above that name may be moved or replaced. */
static void write_pins(Writer *writer, const Borders *borders)
{
    const Scope *scope = writer->scope;
    autolist pinned = {0};
    EACH(border, borders) {
        if (border->around == ACCESS_WRITE)
            add_ancestors(scope, border->rule->path, ACCESS_WRITE, &pinned);
        if (border->within == ACCESS_WRITE && border->rule->file_id.kind != KIND_FILE &&
            !rule_is_prefix(border->rule))
            list_add_new(&pinned, border->rule->path);
    }
    EACH(link, &scope->links) {
        if (link->pinned && access_at(scope, link->path) == ACCESS_WRITE) {
            list_add_new(&pinned, link->path);
            add_ancestors(scope, link->path, ACCESS_WRITE, &pinned);
        }
    }
    list_sort(&pinned);
    write_heading(writer, "Writable folders and links that must stay where they are.");
    write_literals(writer, "deny file-write-unlink file-write-create", &pinned);
}

/* Ends a require-all with an exception for each writable folder that is granted below `folder`. */
static void write_exceptions(Writer *writer, const char *folder, bool only_storage)
{
    EACH(rule, &writer->scope->rules) {
        if (rule->zone != ZONE_WRITABLE || rule->file_id.kind != KIND_FOLDER ||
            !path_below(rule->path, folder) || (only_storage && rule->purpose != PURPOSE_STORAGE))
            continue;
        buffer_add(&writer->text, "\n    (require-not ");
        write_filter(writer, "subpath", rule->path);
        buffer_add(&writer->text, ")");
    }
    buffer_add(&writer->text, "))\n");
}

static void write_clones(Writer *writer)
{
    write_heading(writer,
                  "A folder's clone would have its blocked files. Bun clones from its cache.");
    buffer_add(&writer->text,
               "(deny file-clone\n  (require-all (vnode-type DIRECTORY) (subpath \"/\")");
    write_exceptions(writer, "/", true);
}

static void write_shared_temp(Writer *writer)
{
    EACH(rule, &writer->scope->rules) {
        if (rule->purpose != PURPOSE_TEMP || rule->zone != ZONE_WRITABLE)
            continue;
        write_heading(writer, "Other programs' FIFOs and sockets in the shared temp folder.");
        buffer_add(&writer->text, "(deny file-read-data file-write*\n  (require-all ");
        write_filter(writer, "subpath", rule->path);
        buffer_add(&writer->text, " (require-any (vnode-type FIFO) (vnode-type SOCKET))))\n");
        buffer_add(&writer->text,
                   ";; Moved into the private temp folder, a folder's sockets could be used.\n"
                   "(deny file-write-unlink\n  (require-all (vnode-type DIRECTORY) ");
        write_filter(writer, "subpath", rule->path);
        write_exceptions(writer, rule->path, false);
    }
}

void write_files(Writer *writer)
{
    autofree Rule *sorted = xcalloc(writer->scope->rules.count, sizeof *sorted);
    const Borders borders = find_borders(writer->scope, sorted);
    write_heading(writer, "The zones, from the outside in.");
    EACH(border, &borders)
        write_border(writer, border);
    write_ways(writer, &borders);
    write_pins(writer, &borders);
    write_clones(writer);
    write_shared_temp(writer);
    free(borders.items);
}
