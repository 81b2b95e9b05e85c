#include "wrapper/machine/transcripts.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/state.h"

enum {
    MAX_FOLDERS = 500 /* each takes a mount, and a sandbox can create any number */
};

/* A search of the machine's folders for those that have one of `names` as their encoding. */
typedef struct {
    const Scope *scope;
    const char *naming;
    List names;
    List visited;
    List own;
    List foreign;
} Search;

static bool is_users_writable_grant(const Rule *rule)
{
    return rule->zone == ZONE_WRITABLE && rule->purpose == PURPOSE_GRANT &&
           !layer_is_preset(rule->origin.layer);
}

static bool is_project(const Scope *scope, const char *folder)
{
    const Verdict verdict = scope_decide(scope, folder);
    const bool in_workspace = scope->workspace != NULL && path_within(folder, scope->workspace);
    return text_equal(folder, scope->folder) ||
           (zone_is_readable(verdict.zone) &&
            (in_workspace || is_users_writable_grant(verdict.rule)));
}

/* An agent trims the text and reads past a NUL, so ".." could lead it to another project. */
static bool is_marked_as_own(const Scope *scope, const char *marker)
{
    struct stat status;
    size_t length;
    const bool is_file = lstat(marker, &status) == 0 && S_ISREG(status.st_mode);
    autofree char *text = is_file ? file_read(marker, PATH_MAX, &length) : NULL;
    if (text == NULL || *text != '/' || strlen(text) != length || strstr(text, "/..") != NULL)
        return false;
    autofree char *line = text_before(text, "\n");
    autofree char *project = path_clean(line);
    return is_project(scope, project);
}

static void search_in(Search *search, const char *folder)
{
    autolist children =
        list_add_new(&search->visited, folder) ? folder_list(folder, DT_DIR) : (List){0};
    EACH(child, &children) {
        autofree char *path = path_join(folder, *child);
        autofree char *encoded = naming_encode(search->naming, path);
        if (list_has(&search->names, encoded))
            list_add_new(is_project(search->scope, path) ? &search->own : &search->foreign,
                         encoded);
        EACH(name, &search->names) {
            if (encoding_may_be_within(*name, encoded)) {
                search_in(search, path);
                break;
            }
        }
    }
}

/*
 * ~/app/old and ~/app-old may have the same encoding, and a sandbox can create the first. So a name
 * is its own only if no other folder has it.
 */
static List select_by_encoding(const Scope *scope, const char *naming, const List *names)
{
    autolist roots = {0};
    list_add(&roots, scope->folder);
    EACH(rule, &scope->rules)
        if (is_users_writable_grant(rule))
            list_add_new(&roots, rule->path);

    List selected = {0};
    Search search = {scope, .naming = naming};
    autofree char *start = naming_encode(naming, scope->folder);
    EACH(name, names)
        EACH(root, &roots)
            if (naming_may_be_within(naming, *name, *root) &&
                (search.names.count < MAX_FOLDERS || text_equal(*name, start)))
                list_add_new(text_equal(*name, start) ? &selected : &search.names, *name);
    /* The search starts at every level, because a folder on the way may be unlistable. */
    EACH(root, &roots) {
        for (bool at_top = search.names.count == 0; !at_top; path_ascend(*root)) {
            search_in(&search, *root);
            at_top = text_equal(*root, "/");
        }
    }
    EACH(name, &search.own)
        if (!list_has(&search.foreign, *name))
            list_add(&selected, *name);
    list_free(&search.names);
    list_free(&search.visited);
    list_free(&search.own);
    list_free(&search.foreign);
    return selected;
}

List transcripts_select(const Scope *scope, const char *naming, const char *folder)
{
    autolist names = folder_list(folder, DT_DIR);
    if (naming_marker(naming) == NULL)
        return select_by_encoding(scope, naming, &names);
    List selected = {0};
    EACH(name, &names) {
        autofree char *marker = xasprintf("%s/%s/%s", folder, *name, naming_marker(naming));
        if (selected.count < MAX_FOLDERS && is_marked_as_own(scope, marker))
            list_add(&selected, *name);
    }
    return selected;
}
