#include "wrapper/undo/compare.h"

#include "base/text.h"

typedef struct {
    const Objects *objects;
    void (*visit)(void *context, const Difference *difference);
    void *context;
} Comparison;

static bool compare_at(const Comparison *comparison, char *path, Node before, Node after)
{
    before.name = after.name = NULL;
    const Difference difference = {path, before, after};
    if (!node_equal(&before, &after))
        comparison->visit(comparison->context, &difference);
    if (!difference_is_kept(&difference) ||
        (before.kind == after.kind && hash_equal(before.hash, after.hash)))
        return true;
    autotree old = {0};
    autotree new = {0};
    if (!tree_read(comparison->objects, &before, &old, NULL, NULL) ||
        !tree_read(comparison->objects, &after, &new, NULL, NULL))
        return false;
    for (size_t i = 0, j = 0; i < old.count || j < new.count;) {
        const int order = i == old.count   ? 1
                          : j == new.count ? -1
                                           : strcmp(old.items[i].name, new.items[j].name);
        const Node was = order <= 0 ? old.items[i++] : (Node){0};
        const Node is = order >= 0 ? new.items[j++] : (Node){0};
        if (node_equal(&was, &is) && hash_equal(was.hash, is.hash))
            continue;
        autofree char *below =
            xasprintf("%s%s%s", path, *path ? "/" : "", order <= 0 ? was.name : is.name);
        if (!compare_at(comparison, below, was, is))
            return false;
    }
    return true;
}

bool compare_each(const Objects *objects, const Node *before, const Node *after,
                  void (*visit)(void *context, const Difference *difference), void *context)
{
    return compare_at(&(Comparison){objects, visit, context}, (char[]){""}, *before, *after);
}

static void collect(void *context, const Difference *difference)
{
    Differences *differences = context;
    PUSH(differences,
         (Difference){xstrdup(difference->path), difference->before, difference->after});
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const Difference *)a)->path, ((const Difference *)b)->path);
}

bool compare(const Objects *objects, const Node *before, const Node *after,
             Differences *differences)
{
    if (!compare_each(objects, before, after, collect, differences))
        return false;
    if (differences->count > 0)
        qsort(differences->items, differences->count, sizeof(Difference), compare_paths);
    return true;
}

static int compare_with_path(const void *path, const void *difference)
{
    return strcmp(path, ((const Difference *)difference)->path);
}

const Difference *differences_find(const Differences *differences, const char *path)
{
    return differences->count > 0 ? bsearch(path, differences->items, differences->count,
                                            sizeof(Difference), compare_with_path)
                                  : NULL;
}

void differences_free(Differences *differences)
{
    EACH(difference, differences)
        free(difference->path);
    free(differences->items);
    *differences = (Differences){0};
}

/* A pipe or socket has no content to lose, so it may make way for what was there before. */
bool difference_is_kept(const Difference *difference)
{
    return node_is_kept(&difference->before) &&
           (node_is_kept(&difference->after) ||
            (difference->after.kind == NODE_SPECIAL && difference->before.kind != NODE_ABSENT));
}

size_t difference_git_length(const Difference *difference)
{
    const char *path = difference->path;
    for (const char *found = path; (found = strstr(found, ".git")) != NULL; found++) {
        const char *end = found + strlen(".git");
        const bool is_folder =
            *end == '/' ||
            (*end == '\0' &&
             (difference->before.kind == NODE_FOLDER || difference->before.kind == NODE_ABSENT) &&
             (difference->after.kind == NODE_FOLDER || difference->after.kind == NODE_ABSENT));
        if (is_folder && (found == path || found[-1] == '/'))
            return (size_t)(end - path);
    }
    return 0;
}

static void count(void *context, const Difference *difference)
{
    Tally *tally = context;
    const size_t git = difference_git_length(difference);
    const char *rest = difference->path + git;
    const bool was =
        difference->before.kind != NODE_ABSENT && difference->before.kind != NODE_FOLDER;
    const bool is = difference->after.kind != NODE_ABSENT && difference->after.kind != NODE_FOLDER;
    tally->all++;
    if (git > 0) {
        tally->moves_refs |=
            (was || is) && (text_starts(rest, "/refs/") || text_equal(rest, "/HEAD"));
        tally->destroys_repository |= difference->after.kind == NODE_ABSENT &&
                                      (text_equal(rest, "/HEAD") || text_equal(rest, "/objects") ||
                                       text_equal(rest, "/refs"));
    } else if (was ||
               (is && difference->after.kind != NODE_REBUILT &&
                difference->after.kind != NODE_SPECIAL && difference->after.kind != NODE_FOREIGN)) {
        tally->changed += was && is;
        tally->added += !was;
        tally->deleted += !is;
    }
}

bool compare_tally(const Objects *objects, const Node *before, const Node *after, Tally *tally)
{
    *tally = (Tally){0};
    return compare_each(objects, before, after, count, tally);
}
