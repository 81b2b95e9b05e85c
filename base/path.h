/*
 * Paths as text; nothing here looks at the disk. A "clean" path is absolute and has no ".", ".."
 * or needless slash. The caller frees every `char *` result.
 */
#pragma once

#include "base/libc.h"

/* Whether the clean `path` is `folder` or lies in it. */
bool path_within(const char *path, const char *folder);
/* Whether the clean `path` lies in `folder` and is not `folder` itself. */
bool path_below(const char *path, const char *folder);
/* What follows `folder` and its slash in a path within it. */
const char *path_rest(const char *path, const char *folder);

/* `path` if it is absolute, otherwise `path` in `folder`. */
char *path_join(const char *folder, const char *path);
/* The folder that holds a clean path. The root is its own parent. */
char *path_parent(const char *path);
/* Like path_parent(), but shortens `path` in place. */
void path_ascend(char *path);
const char *path_name(const char *path);
/* Makes an absolute path clean by its text alone, which is wrong where ".." follows a link. */
char *path_clean(const char *path);
/* Replaces a leading `home` with "~". `home` may be NULL. */
char *path_abbreviate(const char *path, const char *home);
