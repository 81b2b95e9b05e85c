/* Notices changes to the files that run code outside, but that a sandbox must be able to write. */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct Watched Watched;

typedef enum {
    LOOK_FILES,
    LOOK_ALL, /* may cost reading the project's index */
    LOOK_LAST /* trusts no time stamp: a write through a mapping need not change it */
} Look;

/* Remembers how the scope's watched files are now. The scope must outlive it. */
Watched *watched_new(const Scope *scope);
/*
 * Adds the files that have changed since the last look, and the repositories that are
 * newly staged.
 */
void watched_look(Watched *watched, Look look, List *files, List *repositories);
/* Takes in the watches that the scope has gained. */
void watched_extend(Watched *watched);
void watched_free(Watched *watched);

/* The part of a JSON or TOML file that lies under any of these keys. The caller frees it. */
char *watched_extract(const char *text, bool is_toml, const List *keys);
