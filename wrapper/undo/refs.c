#include "wrapper/undo/refs.h"

#include "base/list.h"
#include "base/text.h"
#include "wrapper/undo/compare.h"

enum {
    MAX_REF_BYTES = 1024
};

/* Each is "NAME RANK VALUE", so that sorting puts a loose ref before the packed one that it hides.
 */
typedef struct {
    const Objects *objects;
    List lines;
} Refs;

static void add_loose(Refs *refs, const char *folder, const char *name, const Node *node)
{
    autobuffer text = {0};
    if (node->kind == NODE_FILE && node->size <= MAX_REF_BYTES && strchr(name, ' ') == NULL &&
        objects_read(refs->objects, node->hash, &text))
        list_take(&refs->lines, xasprintf("%s%s 0 %.*s", folder, name,
                                          (int)strcspn(text.data, "\r\n"), text.data));
}

static void on_loose(void *context, const Difference *difference)
{
    add_loose(context, "refs/", difference->path, &difference->after);
}

static List read_refs(const Objects *objects, Node root, const char *path)
{
    Refs refs = {.objects = objects};
    const Node git = tree_look_up(objects, root, path);
    const Node head = tree_look_up(objects, git, "HEAD");
    const Node loose = tree_look_up(objects, git, "refs");
    const Node packed = tree_look_up(objects, git, "packed-refs");
    add_loose(&refs, "", "HEAD", &head);
    compare_each(objects, &(Node){0}, &loose, on_loose, &refs);
    autobuffer text = {0};
    autolist lines = list_split(
        packed.kind == NODE_FILE && objects_read(objects, packed.hash, &text) ? text.data : "",
        "\n");
    EACH(line, &lines) {
        const char *name = strchr(*line, ' ');
        if (**line != '#' && name != NULL && strchr(name + 1, ' ') == NULL)
            list_take(&refs.lines, xasprintf("%s 1 %.*s", name + 1, (int)(name - *line), *line));
    }
    list_sort(&refs.lines);
    return refs.lines;
}

/* The value of the ref that `start` names with its space, if it is next in the list. */
static const char *take_value(const List *lines, size_t *next, const char *start)
{
    const size_t first = *next;
    while (*next < lines->count && text_starts(lines->items[*next], start))
        ++*next;
    return *next > first ? lines->items[first] + strlen(start) + strlen("0 ") : NULL;
}

RefMoves refs_moved(const Objects *objects, Node before, Node after, const char *git)
{
    autolist old = read_refs(objects, before, git);
    autolist new = read_refs(objects, after, git);
    RefMoves moves = {0};
    for (size_t i = 0, j = 0; i < old.count || j < new.count;) {
        const char *line =
            j == new.count || (i < old.count && strcmp(old.items[i], new.items[j]) < 0)
                ? old.items[i]
                : new.items[j];
        autofree char *start = xstrndup(line, strcspn(line, " ") + 1);
        const char *was = take_value(&old, &i, start);
        const char *is = take_value(&new, &j, start);
        if (!text_equal(was, is))
            PUSH(&moves, (RefMove){text_before(start, " "), xstrdup(was), xstrdup(is)});
    }
    return moves;
}

void ref_moves_free(RefMoves *moves)
{
    EACH(move, moves) {
        free(move->name);
        free(move->before);
        free(move->after);
    }
    free(moves->items);
}
