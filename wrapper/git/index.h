/* git's index, as far as it names files and other repositories; see gitformat-index(5). */
#pragma once

#include "base/list.h"

enum {
    GIT_INDEX_MAX_LINKS = 65536
};

typedef struct {
    const char *name; /* hostile, and empty if the entry replaces one of the shared index */
    uint32_t mode;
    uint32_t size; /* of the file when git last saw it; 0 makes git read it again */
} GitEntry;

typedef void GitVisit(const GitEntry *entry, void *context);

/* Visits every entry. False if it cannot. `shared` is as below. */
bool git_index_entries(FILE *index, size_t hash_length, GitVisit *visit, void *context,
                       char **shared);
/*
 * Adds the paths of its gitlinks. False if it cannot name them all. For a split index, `shared`
 * gets the name of the file with the rest, which the caller frees.
 */
bool git_index_links(FILE *index, size_t hash_length, List *paths, char **shared);
