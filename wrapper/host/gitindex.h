/* git's index, as far as it names other repositories; see gitformat-index(5). No I/O. */
#pragma once

#include "base/list.h"

enum {
    GITINDEX_MOST_LINKS = 4096
};

/* Adds the paths of its gitlinks. It stops where the file makes no sense, as git would. */
void gitindex_links(const unsigned char *bytes, size_t length, size_t hash_length, List *paths);
