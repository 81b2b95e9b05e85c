/* git's index, as far as it names other repositories; see gitformat-index(5). */
#pragma once

#include "base/list.h"

enum {
    GIT_INDEX_MAX_LINKS = 65536
};

/*
 * Adds the paths of its gitlinks. False if it cannot name them all. For a split index, `shared`
 * gets the name of the file with the rest, which the caller frees.
 */
bool git_index_links(FILE *index, size_t hash_length, List *paths, char **shared);
