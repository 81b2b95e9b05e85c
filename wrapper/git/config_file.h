/*
 * Reads and writes a configuration file and its private copy, while git may be using both. Each
 * function leaves its cause in errno: EAGAIN if a lock or another writer is in the way.
 */
#pragma once

#include "wrapper/git/copy.h"
#include "wrapper/git/edit.h"

#define GIT_WORKTREE_CONFIG "config.worktree"

bool config_file_is_per_worktree(const GitCopy *copy);
/* A config.worktree that is missing reads as empty. */
char *config_file_read_real(const GitCopy *copy);
char *config_file_read_inside(const GitCopy *copy);
/* The version that config_file_remember() has kept. */
char *config_file_read_remembered(const GitCopy *copy);
/* Whether a copy starts with the comment that we give each one. `inside` may be NULL. */
bool config_file_is_marked(const char *inside);
bool config_file_is_copy_of(const char *inside, const char *real);

/* Only if the real file still has the text `expected`. */
bool config_file_write_real(const GitCopy *copy, const char *expected, const GitEdit *edit);
/* Only if the copy still has the text `expected`. */
bool config_file_write_inside(const GitCopy *copy, const char *expected, const char *text);
/* Whatever the copy has, and without git's lock. */
bool config_file_replace_inside(const GitCopy *copy, const char *text, size_t length);
/* Keeps a link to the present version of a copy, in case a git inside loses its content. */
void config_file_remember(int copies, int bases, const char *name);
void config_file_break_stale_locks(const GitCopy *copy);
/* Replaces or removes the real file, so no sandbox may have a mount on it. */
void config_file_tidy_real(const GitCopy *copy);
