/*
 * The search starts at the top of the process tree and follows the heaviest branch for as long as
 * that outweighs the process above it, so a shell or an agent outlives a hog that it has started.
 * Siblings of one name are weighed together, so a hog gains nothing by splitting itself up.
 */
#include "wrapper/limits/hog.h"

#include "base/text.h"

enum {
    MINOR_SHARE = 8,      /* less than this part of a whole is not to blame for the whole */
    NEGLIGIBLE_SHARE = 16 /* with less than this part of the cap, the rest is in files */
};

typedef struct Node {
    Member *member;
    const struct Node *parent; /* NULL for the command, and for orphans */
    uint64_t own;
    uint64_t total; /* with its descendants */
} Node;

typedef struct {
    Node *items; /* in the order of the members */
    size_t count;
} Tree;

typedef struct {
    const Node **items;
    size_t count;
    uint64_t total;
} Siblings;

static void tree_free(Tree *tree)
{
    free(tree->items);
}

static void siblings_free(Siblings *siblings)
{
    free((void *)siblings->items);
}

static bool is_above(const Node *node, const Node *below)
{
    while (below != NULL && below != node)
        below = below->parent;
    return below != NULL;
}

/* A list that is read while pids are reused can hold a cycle, which is cut here. */
static Tree tree_make(const Members *members)
{
    Tree tree = {xcalloc(members->count + 1, sizeof *tree.items), members->count};
    for (size_t i = 0; i < tree.count; i++) {
        Node *node = &tree.items[i];
        node->member = &members->items[i];
        const Member *parent = members_find(members, node->member->parent);
        if (parent != NULL && !is_above(node, &tree.items[parent - members->items]))
            node->parent = &tree.items[parent - members->items];
    }
    return tree;
}

static bool is_command(const Node *node, const Breach *breach)
{
    return node->member->pid == breach->command;
}

static bool is_shell(const Node *node, const Breach *breach)
{
    return is_command(node, breach) && breach->command_is_shell;
}

/* The shell counts only when it takes most of the cap all by itself. */
static void tree_weigh(Tree *tree, const Breach *breach)
{
    EACH(node, tree) {
        const uint64_t use = node->member->use[breach->resource];
        node->own = is_shell(node, breach) && use <= breach->cap / 2 ? 0 : use;
        for (const Node *above = node; above != NULL; above = above->parent)
            tree->items[above - tree->items].total += node->own;
    }
}

static void choose_descendants(const Tree *tree)
{
    EACH(node, tree)
        for (const Node *above = node->parent; above && !node->member->chosen;
             above = above->parent)
            node->member->chosen = above->member->chosen;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const Node *const *)a)->member->name, (*(const Node *const *)b)->member->name);
}

/* Sorted by name. Without a `parent`, they are the orphans. */
static Siblings children_of(const Tree *tree, const Node *parent, const Breach *breach)
{
    Siblings children = {0};
    EACH(node, tree) {
        if (node->parent == parent && !is_command(node, breach)) {
            PUSH(&children, node);
            children.total += node->total;
        }
    }
    if (children.count > 0)
        qsort((void *)children.items, children.count, sizeof *children.items, compare_names);
    return children;
}

/* Keeps those of the heaviest name. If no name stands out, they are one hog with many names. */
static void keep_heaviest_name(Siblings *siblings)
{
    Siblings best = {0};
    Siblings run = {0};
    EACH(node, siblings) {
        if (run.count == 0 || compare_names((const void *)node, (const void *)run.items) != 0)
            run = (Siblings){.items = node};
        run.count++;
        run.total += (*node)->total;
        if (run.total > best.total)
            best = run;
    }
    if (best.count == 0 || best.total < siblings->total / MINOR_SHARE)
        return;
    memmove((void *)siblings->items, (void *)best.items, best.count * sizeof *best.items);
    siblings->count = best.count;
    siblings->total = best.total;
}

static const Node *heaviest(const Siblings *siblings)
{
    const Node *best = NULL;
    EACH(node, siblings)
        if (best == NULL || (*node)->total > best->total)
            best = *node;
    return best;
}

/* An orphan does not show who started it. The youngest that keeps reaping children is blamed. */
static const Node *find_spawner(const Tree *tree, const Breach *breach)
{
    const Node *youngest = NULL;
    EACH(node, tree) {
        const Member *then = members_find_same(breach->earlier, node->member);
        if (then != NULL && then->reaped != node->member->reaped && !node->member->chosen &&
            (youngest == NULL || node->member->started >= youngest->member->started))
            youngest = node;
    }
    return youngest;
}

/* Chooses a process and those that it was forked from. The command is spared the first time. */
static void choose_program(const Node *node, const Breach *breach)
{
    for (; node != NULL && !is_command(node, breach); node = node->parent) {
        node->member->chosen = true;
        if (!node->member->is_fork)
            return;
    }
    if (node != NULL && !is_shell(node, breach) && breach->earlier->count > 0)
        node->member->chosen = true;
}

static Hog choose_one(const Node *node, const Breach *breach)
{
    node->member->chosen = true;
    if (breach->resource == RESOURCE_PROCESSES)
        choose_program(node, breach);
    return (Hog){node->member, false};
}

/* Whether it started no earlier than most of the `siblings`. */
static bool is_among_latest(const Node *node, const Siblings *siblings)
{
    size_t earlier = 0;
    EACH(sibling, siblings)
        earlier += (*sibling)->member->started <= node->member->started;
    return earlier > siblings->count / 2;
}

/*
 * A loop's latest children still have the shell's name. None may be left: after a fork has failed,
 * bash waits for its latest child, and not even Ctrl-C ends that.
 */
static void choose_rest_of_loop(const Tree *tree, const Node *shell, const Siblings *siblings)
{
    EACH(node, tree)
        if (node->parent == shell && !node->member->chosen)
            node->member->chosen = is_among_latest(node, siblings);
}

/* A loop would replace them, so it ends too. But make outlives the compilers that filled memory. */
static Hog choose_many(const Tree *tree, const Siblings *siblings, const Breach *breach)
{
    EACH(node, siblings)
        (*node)->member->chosen = true;
    choose_descendants(tree);
    const Node *example = heaviest(siblings);
    const Node *source = example->parent ? example->parent : find_spawner(tree, breach);
    if (breach->resource == RESOURCE_MEMORY && example->parent && !example->member->is_fork)
        source = NULL;
    choose_program(source, breach);
    const bool shell_loops = source != NULL && is_shell(source, breach);
    if (shell_loops && source == example->parent && breach->resource == RESOURCE_PROCESSES)
        choose_rest_of_loop(tree, source, siblings);
    return (Hog){example->member, shell_loops};
}

/* Looks below `node`, or among the orphans if it is NULL. */
static Hog descend(const Tree *tree, const Node *node, uint64_t minor, const Breach *breach)
{
    for (;;) {
        AUTO(siblings_free) Siblings children = children_of(tree, node, breach);
        keep_heaviest_name(&children);
        const Node *child = heaviest(&children);
        const bool is_minor = children.total < minor && !(node && is_command(node, breach));
        if (node != NULL && (child == NULL || node->own > children.total || is_minor))
            return choose_one(node, breach);
        if (child == NULL)
            return (Hog){0};
        if (child->total <= children.total / 2)
            return choose_many(tree, &children, breach);
        node = child;
    }
}

Hog hog_choose(Members *members, const Breach *breach)
{
    AUTO(tree_free) Tree tree = tree_make(members);
    tree_weigh(&tree, breach);
    const Node *command = NULL;
    uint64_t total = 0;
    EACH(node, &tree) {
        total += node->own;
        command = is_command(node, breach) ? node : command;
    }
    if (total <= breach->cap / NEGLIGIBLE_SHARE)
        return (Hog){0};
    const Node *top = command != NULL && command->total > total / 2 ? command : NULL;
    const Hog hog = descend(&tree, top, total / MINOR_SHARE, breach);
    choose_descendants(&tree);
    return hog;
}

static bool resembles_chosen(const Member *member, const Members *members)
{
    EACH(other, members)
        if (other->chosen &&
            (other->group == member->group || text_equal(other->name, member->name)))
            return true;
    return false;
}

void hog_follow(Members *members, const Members *before, const Member *looping_shell)
{
    AUTO(tree_free) Tree tree = tree_make(members);
    EACH(node, &tree) {
        const Member *then = members_find_same(before, node->member);
        const bool is_shells = looping_shell && node->member->parent == looping_shell->pid;
        /* A child of the shell shows which program it is only after exec. */
        const bool is_new = then == NULL || (is_shells && then->is_fork && !node->member->is_fork);
        node->member->chosen =
            (then != NULL && then->chosen) || (is_new && (node->parent == NULL || is_shells) &&
                                               resembles_chosen(node->member, before));
    }
    choose_descendants(&tree);
}
