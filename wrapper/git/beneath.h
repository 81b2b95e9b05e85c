/* Files in a folder that a sandbox can write. No link is followed, and failures are in errno. */
#pragma once

#include "base/buffer.h"

/* Opens the folder at `path` in `top`, which may be AT_FDCWD if the path is absolute. */
int beneath_open_folder(int top, const char *path, bool create);
/* A regular file's content; `length` may be NULL, and then a NUL in it gives EILSEQ. */
char *beneath_read(int folder, const char *name, size_t limit, size_t *length);
/* Writes a new file, in place of whatever file or link has that name. Gives it open, or -1. */
int beneath_create(int folder, const char *name, const char *bytes, size_t length, mode_t mode);

/*
 * Takes git's lock on a file, or gives EEXIST. Ours is a link, so that one which a killed
 * scopeshelf has left can be told from git's; the caller must keep other scopeshelfs out.
 */
NODISCARD bool beneath_lock(int folder, const char *name);
void beneath_unlock(int folder, const char *name);
/* Whether a link that was just seen at `path` is our lock, or has been released since. */
bool beneath_was_our_lock(const char *path);
/* Removes a lock that has been there for `seconds`, and ours at any age. */
void beneath_break_lock(int folder, const char *name, time_t seconds);
/* flock(2) for this process alone. It gives up after some seconds, as the holder may be stopped. */
NODISCARD bool beneath_exclude_others(int fd);

/* Opens the folder around an absolute path, only to pass it to the *at() calls. */
int beneath_open_parent(const char *path);
/* Replaces the file at an absolute path atomically. */
bool beneath_replace(const char *path, const char *text);
