#include "base/index.h"

enum {
    MIN_BUCKETS = 64
};

/* FNV-1a, which can be continued from the hash of a text's start. */
static const uint64_t empty_hash = 14695981039346656037U;

static uint64_t hash_more(uint64_t hash, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 1099511628211U;
    return hash;
}

static size_t *bucket_of(const Index *index, uint64_t hash)
{
    return &index->buckets[(hash ^ hash >> 32) & index->mask];
}

static void link_entry(Index *index, size_t position)
{
    size_t *bucket = bucket_of(index, index->items[position].hash);
    index->items[position].earlier = *bucket;
    *bucket = position + 1;
}

void index_add_part(Index *index, const char *text, size_t length)
{
    if (index->count >= index->mask) {
        index->mask = MAX(MIN_BUCKETS, 4 * (index->mask + 1)) - 1;
        free(index->buckets);
        index->buckets = xcalloc(index->mask + 1, sizeof *index->buckets);
        for (size_t i = 0; i < index->count; i++)
            link_entry(index, i);
    }
    PUSH(index, (IndexEntry){.hash = hash_more(empty_hash, text, length)});
    link_entry(index, index->count - 1);
}

void index_add(Index *index, const char *text)
{
    index_add_part(index, text, strlen(text));
}

void index_free(Index *index)
{
    free(index->items);
    free(index->buckets);
    *index = (Index){0};
}

static size_t follow(const Index *index, size_t link, uint64_t hash)
{
    while (link != 0 && index->items[link - 1].hash != hash)
        link = index->items[link - 1].earlier;
    return link != 0 ? link - 1 : INDEX_END;
}

static size_t find_hash(const Index *index, uint64_t hash)
{
    return index->count > 0 ? follow(index, *bucket_of(index, hash), hash) : INDEX_END;
}

size_t index_find(const Index *index, const char *text, size_t length)
{
    return find_hash(index, hash_more(empty_hash, text, length));
}

size_t index_next(const Index *index, size_t position)
{
    return follow(index, index->items[position].earlier, index->items[position].hash);
}

void positions_insert(Positions *positions, size_t position)
{
    PUSH(positions, position);
    size_t i = positions->count - 1;
    for (; i > 0 && positions->items[i - 1] > position; i--)
        positions->items[i] = positions->items[i - 1];
    positions->items[i] = position;
}

Positions index_around(const Index *index, const char *path)
{
    Positions found = {0};
    uint64_t hash = empty_hash;
    for (size_t length = 1; path[length - 1] != '\0'; length++) {
        hash = hash_more(hash, path + length - 1, 1);
        if (length > 1 && path[length] != '/' && path[length] != '\0')
            continue;
        for (size_t at = find_hash(index, hash); at != INDEX_END; at = index_next(index, at))
            positions_insert(&found, at);
    }
    return found;
}

void positions_free(Positions *positions)
{
    free(positions->items);
}
