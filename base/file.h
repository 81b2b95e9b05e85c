/* Whole files and folders. Every failure leaves its cause in errno. */
#pragma once

#include "base/list.h"

/*
 * The content of a regular file, with a NUL behind it; `length` may be NULL. Never blocks: a FIFO
 * or device gives ENXIO, a folder EISDIR, and more than `limit` bytes EFBIG.
 */
char *file_read(const char *path, size_t limit, size_t *length);
/* Opens a file that file_read() would read, or gives -1. */
int file_open_regular(const char *path, size_t limit);
/* Reads to the end of the file, or gives EFBIG after `limit` bytes. */
char *file_read_descriptor(int fd, size_t limit, size_t *length);
NODISCARD bool file_write_all(int fd, const void *bytes, size_t length);

/*
 * Saves a file atomically with mode 0600, and creates its folders. With `replace` a link is
 * followed; without, an existing file gives EEXIST, also when two saves race.
 */
NODISCARD bool file_save(const char *path, const char *text, bool replace);
/* Like file_save() with `replace`, but with mode 0755. */
NODISCARD bool file_save_program(const char *path, const char *text);

bool file_is_same(const struct stat *a, const struct stat *b);

struct timespec file_change_time(const struct stat *status);
struct timespec file_write_time(const struct stat *status);
/* Inode, size and ctime as text, which no program can set back. The caller frees it. */
char *file_stamp(const struct stat *status);

bool file_changed_after(const struct stat *a, const struct stat *b);

/* Inode and creation time, or "". Inodes alone are reused, and devices are renumbered. */
char *file_birth(const char *path);

/* realpath(3), without macOS's alias /System/Volumes/Data in front. NULL on failure. */
char *file_real_path(const char *path);

/* Removes a file or a tree, following no link. A missing one is no failure. */
NODISCARD bool file_remove_tree(const char *path);
/* Likewise for one name in an open folder. */
bool file_remove_at(int parent, const char *name);

/* Creates a folder and its missing parents, for the user alone. */
NODISCARD bool folder_create(const char *path);
/* The sorted names in a folder whose d_type is `type`; DT_UNKNOWN lists all. Empty on failure. */
List folder_list(const char *path, unsigned char type);
/* At most `limit` of the names in an open folder, sorted. */
List folder_list_open(int folder, size_t limit);
/* Opens one name in a folder, if it is a folder itself and no link. */
int folder_open(int parent, const char *name);
