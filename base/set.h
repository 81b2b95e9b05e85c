/* A list of distinct texts, in the order of their adding, for where there can be thousands. */
#pragma once

#include "base/index.h"
#include "base/list.h"

typedef struct {
    List list;
    Index index;
} Set;

#define autoset AUTO(set_free) Set

/* Adds a copy of `text` unless the set has it, and says whether it did. */
bool set_add(Set *set, const char *text);
/* The set's own copy, or NULL. */
const char *set_find(const Set *set, const char *text);
bool set_has(const Set *set, const char *text);
/* Adds a clean path and each folder above it. */
void set_add_with_ancestors(Set *set, const char *path);
/* Whether it has this clean path or a folder above it. */
bool set_has_around(const Set *set, const char *path);
void set_free(Set *set);

/* One shared copy of `text` that lives as long as the process. Safe in any thread. */
const char *intern(const char *text);
