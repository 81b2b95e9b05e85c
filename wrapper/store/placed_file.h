/* Files that a start puts into a sandbox's private cache, where the sandbox can change anything. */
#pragma once

#include "base/error.h"

/* With neither a text nor a target, what an earlier start has put there is taken away. */
typedef struct {
    char *name;         /* relative to the cache */
    const char *text;   /* interned, as is the next */
    const char *target; /* of a symbolic link */
} PlacedFile;

typedef struct {
    PlacedFile *items;
    size_t count;
} PlacedFiles;

/* Follows no link below `cache`. */
bool placed_files_save(const PlacedFiles *files, const char *cache, Error *error);
void placed_files_free(PlacedFiles *files);
