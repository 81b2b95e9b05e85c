/* A configuration as git understands it, whatever its layout; comparing and merging. No I/O. */
#pragma once

#include "wrapper/git/config.h"

enum {
    GIT_MAX_SETTINGS = 20000,
    GIT_MAX_HEADER_BYTES = 1024
};

typedef struct {
    char *name;   /* as `git config --list` spells it */
    List values;  /* "=VALUE", or "" for a name that stands alone; none for a key to remove */
    size_t order; /* where it was first set */
} GitKey;

/* Sorted by name. */
typedef struct {
    GitKey *items;
    size_t count;
} GitKeys;

#define autokeys AUTO(git_keys_free) GitKeys

/* False if git would refuse the text, or if it is beyond the limits above. */
NODISCARD bool git_keys_read(const char *text, GitKeys *keys);
/* Adds a copy of a key whose name sorts last. */
void git_keys_add(GitKeys *keys, const GitKey *key);
/* Adds one value in any order. git_keys_sort() must follow. */
void git_keys_add_value(GitKeys *keys, const char *name, const char *value);
void git_keys_sort(GitKeys *keys);

/* NULL if there is no such key. */
const GitKey *git_keys_find(const GitKeys *keys, const char *name);
/* Whether it has just these values for the key. */
bool git_keys_have(const GitKeys *keys, const GitKey *key);
/* The keys that `to` has otherwise than `from`, with their values in `to`. */
GitKeys git_keys_changes(const GitKeys *from, const GitKeys *to);
bool git_keys_equal(const GitKeys *a, const GitKeys *b);
/* The keys of `weaker` that `stronger` lacks, and all of that. */
GitKeys git_keys_join(const GitKeys *weaker, const GitKeys *stronger);
/*
 * Joins the changes that both sides have made to `base`. Where they have given a key different
 * single values, `outside` wins, and `overruled` gets the key as `inside` has it.
 */
GitKeys git_keys_merge(const GitKeys *base, const GitKeys *inside, const GitKeys *outside,
                       GitKeys *overruled);
void git_keys_free(GitKeys *keys);
