/* The differences between two checkpoints. */
#pragma once

#include "wrapper/undo/tree.h"

typedef struct {
    char *path;  /* in the workspace; "" for itself */
    Node before; /* neither has a name */
    Node after;
} Difference;

/* Sorted by path, so that a folder comes before what is in it. */
typedef struct {
    Difference *items;
    size_t count;
} Differences;

#define autodifferences AUTO(differences_free) Differences

/* What lies in a folder counts only if both have seen it. False if a folder's object is damaged. */
bool compare_each(const Objects *objects, const Node *before, const Node *after,
                  void (*visit)(void *context, const Difference *difference), void *context);
bool compare(const Objects *objects, const Node *before, const Node *after,
             Differences *differences);
/* NULL if the path does not differ. */
const Difference *differences_find(const Differences *differences, const char *path);
void differences_free(Differences *differences);

/* Whether both sides are kept, so that it can be taken back. */
bool difference_is_kept(const Difference *difference);
/* The length of the path of the .git folder that it lies in or is; 0 if there is none. */
size_t difference_git_length(const Difference *difference);

typedef struct {
    size_t changed; /* these three count files and links outside .git */
    size_t added;
    size_t deleted;
    size_t all; /* differences of any kind */
    bool moves_refs;
    bool destroys_repository;
} Tally;

bool compare_tally(const Objects *objects, const Node *before, const Node *after, Tally *tally);
