#include "wrapper/undo/tree.h"

#include "base/list.h"
#include "base/text.h"

/*
 * A large folder is cut into parts at names that depend on nothing else, so that a change to one
 * file stores one small part again. Its own object then lists these, after the byte PARTS.
 */
enum {
    PARTS = 0xff,
    USUAL_PART = 128,
    LARGEST_PART = 1024,
    FIXED_BYTES = 1 + 2 + 4 + 8 + 8 + HASH_BYTES
};

bool node_is_kept(const Node *node)
{
    return node->kind <= NODE_FOLDER;
}

bool node_equal(const Node *a, const Node *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == NODE_LARGE)
        return a->size == b->size &&
               (a->changed == b->changed || a->changed == 0 || b->changed == 0);
    return a->kind == NODE_ABSENT || !node_is_kept(a) ||
           (a->mode == b->mode && (a->kind == NODE_FOLDER || hash_equal(a->hash, b->hash)));
}

static uint8_t *put_number(uint8_t *next, uint64_t number, size_t length)
{
    for (size_t i = 0; i < length; i++)
        next[i] = (uint8_t)(number >> 8 * i);
    return next + length;
}

static uint64_t take_number(const char **next, size_t length)
{
    uint64_t number = 0;
    for (size_t i = 0; i < length; i++)
        number |= (uint64_t)(uint8_t)(*next)[i] << 8 * i;
    *next += length;
    return number;
}

static void encode(const Node *node, Buffer *bytes)
{
    uint8_t fixed[FIXED_BYTES];
    uint8_t *next = put_number(fixed, node->kind, 1);
    next = put_number(next, node->mode, 2);
    next = put_number(next, node->inode, 4);
    next = put_number(next, node->size, 8);
    memcpy(put_number(next, node->changed, 8), node->hash.bytes, HASH_BYTES);
    buffer_append(bytes, fixed, sizeof fixed);
    buffer_append(bytes, node->name, strlen(node->name) + 1);
}

static bool decode(Tree *tree)
{
    for (size_t at = 0; at < tree->bytes.length;) {
        const char *next = tree->bytes.data + at;
        if (tree->bytes.length - at <= FIXED_BYTES)
            return false;
        Node node = {.kind = (NodeKind)take_number(&next, 1)};
        node.name = tree->bytes.data + at + FIXED_BYTES;
        node.mode = (uint16_t)take_number(&next, 2);
        node.inode = (uint32_t)take_number(&next, 4);
        node.size = take_number(&next, 8);
        node.changed = take_number(&next, 8);
        memcpy(node.hash.bytes, next, HASH_BYTES);
        if (node.kind >= NODE_KIND_COUNT || strchr(node.name, '/') != NULL ||
            text_equal(node.name, ".."))
            return false;
        PUSH(tree, node);
        at += FIXED_BYTES + strlen(node.name) + 1;
    }
    return true;
}

bool tree_read(const Objects *objects, const Node *node, Tree *tree,
               void (*on_part)(void *context, Hash hash), void *context)
{
    if (node->kind != NODE_FOLDER)
        return true;
    if (!objects_read(objects, node->hash, &tree->bytes))
        return false;
    if (tree->bytes.length > 0 && (uint8_t)*tree->bytes.data == PARTS) {
        autobuffer parts = tree->bytes;
        tree->bytes = (Buffer){0};
        for (size_t at = 1; at + HASH_BYTES <= parts.length; at += HASH_BYTES) {
            Hash part;
            memcpy(part.bytes, parts.data + at, HASH_BYTES);
            if (on_part != NULL)
                on_part(context, part);
            if (!objects_read(objects, part, &tree->bytes))
                return false;
        }
    }
    errno = EBADMSG;
    return decode(tree);
}

static bool write_parts(Objects *objects, const Tree *tree, Hash *hash)
{
    autobuffer parts = {0};
    autobuffer part = {0};
    buffer_append(&parts, &(uint8_t){PARTS}, 1);
    for (size_t i = 0, first = 0; i < tree->count; i++) {
        encode(&tree->items[i], &part);
        if (i + 1 < tree->count && i - first < LARGEST_PART &&
            text_hash(tree->items[i].name) % (USUAL_PART - 1) != 0)
            continue;
        if (!objects_add(objects, part.data, part.length, hash))
            return false;
        buffer_append(&parts, hash->bytes, HASH_BYTES);
        part.length = 0;
        first = i + 1;
    }
    return objects_add(objects, parts.data, parts.length, hash);
}

bool tree_write(Objects *objects, const Tree *tree, const Tree *previous, Hash *hash)
{
    autobuffer bytes = {0};
    buffer_add(&bytes, "");
    EACH(node, tree)
        encode(node, &bytes);
    if (previous->bytes.data != NULL && bytes.length == previous->bytes.length &&
        memcmp(bytes.data, previous->bytes.data, bytes.length) == 0)
        return true;
    return tree->count > USUAL_PART ? write_parts(objects, tree, hash)
                                    : objects_add(objects, bytes.data, bytes.length, hash);
}

static int compare_name(const void *name, const void *node)
{
    return strcmp(name, ((const Node *)node)->name);
}

const Node *tree_find(const Tree *tree, const char *name)
{
    static const Node absent = {0};
    const Node *found = tree->count > 0
                            ? bsearch(name, tree->items, tree->count, sizeof *found, compare_name)
                            : NULL;
    return found ? found : &absent;
}

Node tree_look_up(const Objects *objects, Node root, const char *path)
{
    autolist names = list_split(path, "/");
    EACH(name, &names) {
        autotree tree = {0};
        root = tree_read(objects, &root, &tree, NULL, NULL) ? *tree_find(&tree, *name)
                                                            : (Node){.kind = NODE_UNREAD};
    }
    root.name = NULL;
    return root;
}

void tree_free(Tree *tree)
{
    free(tree->items);
    buffer_free(&tree->bytes);
    *tree = (Tree){0};
}
