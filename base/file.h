/* Whole files and folders. Every failure leaves its cause in errno. */
#pragma once

#include "base/list.h"

/*
 * The content of a regular file, with a NUL behind it; `length` may be NULL. Never blocks: a FIFO
 * or device gives ENXIO, a folder EISDIR, and more than `limit` bytes EFBIG.
 */
char *file_read(const char *path, size_t limit, size_t *length);
/* Reads to the end of the file, or gives EFBIG after `limit` bytes. */
char *file_read_descriptor(int fd, size_t limit, size_t *length);
NODISCARD bool file_write_all(int fd, const void *bytes, size_t length);

/*
 * Saves a whole file or nothing, for the user alone, with its folders. With `replace` a link is
 * followed; without, an existing file gives EEXIST, also when two saves race.
 */
NODISCARD bool file_save(const char *path, const char *text, bool replace);
/* Likewise, for a script: the user may run it. */
NODISCARD bool file_save_program(const char *path, const char *text);

bool file_is_same(const struct stat *a, const struct stat *b);

/* A text that changes whenever the file does. No program can set it back. The caller frees it. */
char *file_stamp(const struct stat *status);

/* realpath(3), without the second spelling that macOS has for all its data. NULL on failure. */
char *file_real_path(const char *path);

/* Removes a file or a tree, following no link. A missing one is no failure. */
NODISCARD bool file_remove_tree(const char *path);

/* Creates a folder and its missing parents, for the user alone. */
NODISCARD bool folder_create(const char *path);
/* The sorted names in a folder whose d_type is `type`; DT_UNKNOWN lists all. Empty on failure. */
List folder_list(const char *path, unsigned char type);
