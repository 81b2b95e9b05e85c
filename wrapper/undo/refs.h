/* The refs that have moved between two checkpoints, read from the store without git. */
#pragma once

#include "wrapper/undo/tree.h"

typedef struct {
    char *name;
    char *before; /* one of these may be NULL */
    char *after;
} RefMove;

typedef struct {
    RefMove *items;
    size_t count;
} RefMoves;

/* `git` is the path of a .git folder below the two roots. */
RefMoves refs_moved(const Objects *objects, Node before, Node after, const char *git);
void ref_moves_free(RefMoves *moves);
