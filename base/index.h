/*
 * A hash table from texts to positions in a vector, which keeps the texts themselves. Two texts can
 * have the same hash, so the caller compares what it finds. It starts zeroed.
 */
#pragma once

#include "base/alloc.h"

typedef struct {
    uint64_t hash;
    size_t earlier; /* the next position to try plus one, or 0 */
} IndexEntry;

typedef struct {
    IndexEntry *items;
    size_t count;
    size_t *buckets; /* like `earlier` */
    size_t mask;
} Index;

typedef struct {
    size_t *items;
    size_t count;
} Positions;

#define autoindex AUTO(index_free) Index
#define autopositions AUTO(positions_free) Positions
#define INDEX_END SIZE_MAX

/* Gives the next position to the first `length` bytes of `text`. */
void index_add_part(Index *index, const char *text, size_t length);
void index_add(Index *index, const char *text);
void index_free(Index *index);

/* Visits the positions that may have this text, the latest first. */
#define EACH_FOUND(position, index, text)                                                          \
    for (size_t position = (index)->count > 0 ? index_find(index, text, strlen(text)) : INDEX_END; \
         (position) != INDEX_END; (position) = index_next(index, position))
size_t index_find(const Index *index, const char *text, size_t length);
size_t index_next(const Index *index, size_t position);

/* The positions that may have this clean path or a folder above it, in ascending order. */
Positions index_around(const Index *index, const char *path);
/* Keeps their order. */
void positions_insert(Positions *positions, size_t position);
void positions_free(Positions *positions);
