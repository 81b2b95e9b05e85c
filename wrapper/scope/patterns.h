/* Blocked patterns, in the syntax of gitignore(5). No I/O. */
#pragma once

#include "wrapper/config/config.h"

enum {
    PATTERNS_MAX_MATCHES = 4096
};

/* Its texts are interned. */
typedef struct {
    const char *text; /* as the user wrote it */
    const char *root; /* the real folder that it applies in */
    Origin origin;
    const char *glob;    /* without the "!" and the slashes at its ends */
    const char *literal; /* every name that matches contains this */
    bool is_exception;
    bool is_anchored; /* it matches a path from the root, and not a name at any depth */
    bool only_folders;
} Pattern;

typedef struct {
    Pattern *items;
    size_t count;
} Patterns;

/* The folders that are searched only if a pattern names them. Ends with NULL. */
extern const char *const pruned_folders[];

void patterns_add(Patterns *patterns, const char *text, const char *root, Origin origin);
/*
 * The pattern that blocks this very name, or NULL. The last match decides, but the project file and
 * the managed policy each stand alone: no exception reaches into or out of them.
 */
const Pattern *patterns_match(const Patterns *patterns, const char *path, bool is_folder);
/* Likewise for the path or a folder above it, unless it lies in a pruned one. */
const Pattern *patterns_cover(const Patterns *patterns, const char *path, bool is_folder);
bool patterns_prune(const Patterns *patterns, const char *name);
/* Whether `later` can take back what `pattern` blocks. */
bool pattern_yields_to(const Pattern *pattern, const Pattern *later);
/* An extended regular expression for the paths that it matches, and those below. */
char *pattern_to_regex(const Pattern *pattern);
