/* One folder of a checkpoint, as objects. docs/undo.md has the format. Failures set errno. */
#pragma once

#include "wrapper/undo/objects.h"

/* These numbers are stored. */
typedef enum {
    NODE_ABSENT,
    NODE_FILE,
    NODE_LINK,
    NODE_FOLDER,
    NODE_REBUILT, /* from here on, the content is not kept: a folder that can be made again, */
    NODE_LARGE,
    NODE_SPECIAL, /* a socket, pipe or device */
    NODE_UNREAD,  /* the walk has failed to see it, so the checkpoint is incomplete */
    NODE_FOREIGN, /* a folder on another file system, or scopeshelf's own */
    NODE_KIND_COUNT
} NodeKind;

typedef struct {
    const char *name; /* borrowed */
    NodeKind kind;
    uint16_t mode;
    uint32_t inode; /* its low half */
    uint64_t size;
    uint64_t changed; /* ctime in nanoseconds; 0 if that was too recent to rely on */
    Hash hash;        /* of the content, the link's target or the Tree */
} Node;

/* Sorted by name. Starts zeroed. */
typedef struct {
    Node *items;
    size_t count;
    Buffer bytes; /* as stored, if it was read; the names lie in it */
} Tree;

#define autotree AUTO(tree_free) Tree

bool node_is_kept(const Node *node);
/* Ignores what lies in a folder, and what only says whether a file must be read again. */
bool node_equal(const Node *a, const Node *b);

/* An empty tree unless `node` is a folder. `on_part` may be NULL, and gets each further object. */
bool tree_read(const Objects *objects, const Node *node, Tree *tree,
               void (*on_part)(void *context, Hash hash), void *context);
/* Leaves *hash alone if the tree is that of `previous`, which it then names. */
bool tree_write(Objects *objects, const Tree *tree, const Tree *previous, Hash *hash);
/* A node of the kind NODE_ABSENT if there is none. */
const Node *tree_find(const Tree *tree, const char *name);
/* Likewise for a path below `root`. The result has no name. */
Node tree_look_up(const Objects *objects, Node root, const char *path);
void tree_free(Tree *tree);
