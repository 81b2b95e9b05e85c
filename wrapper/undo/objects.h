/*
 * Contents, each kept once under its hash. The sandbox chooses them, so the hash is BLAKE2b.
 * Whatever is read is checked against its name, and a damaged object gives EBADMSG. All failures
 * set errno.
 */
#pragma once

#include "base/buffer.h"

enum {
    HASH_BYTES = 20,
    OBJECTS_BLOCK = 4096 /* sizes on disk are counted in these */
};

typedef struct {
    uint8_t bytes[HASH_BYTES];
} Hash;

typedef struct {
    int folder;
    uint64_t added; /* bytes on disk, since the caller has last reset this */
} Objects;

bool hash_equal(Hash a, Hash b);
/* As hexadecimal digits. The caller frees it. */
char *hash_format(Hash hash);
bool hash_parse(const char *text, Hash *hash);
uint64_t objects_size_on_disk(uint64_t size);

/* Opens or creates the folder `objects` in `store`. */
bool objects_open(Objects *objects, int store);
/* Both also replace a damaged object of that name. */
bool objects_add(Objects *objects, const void *bytes, size_t length, Hash *hash);
/* Sets *size to what it has read. More than `limit` bytes give EFBIG. */
bool objects_add_file(Objects *objects, int file, uint64_t limit, uint64_t *size, Hash *hash);

bool objects_read(const Objects *objects, Hash hash, Buffer *bytes);
/* Gives the object open at its start, or -1. */
int objects_open_checked(const Objects *objects, Hash hash);
/* Creates `name` in `folder` with the content of the open `file`, and gives it open, or -1. */
int objects_copy(int file, int folder, const char *name, uint64_t limit);
/* Removes all objects but those that `keeps` accepts, and gives the size of these. */
uint64_t objects_sweep(const Objects *objects, bool (*keeps)(void *context, Hash hash),
                       void *context);
