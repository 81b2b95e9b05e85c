/*
 * Plans how to change a configuration file in place. No I/O.
 *
 * git renames a new file over the old one, but that would take the mount off it in every running
 * sandbox. So no byte of the file is ever moved: a new setting is appended, and an old one is
 * overwritten with a blank comment. The file is then valid after each write, and also after each
 * page of a write, which is where the kernel stops a process that is killed. A git that reads it
 * meanwhile, without a lock, can never start in the middle of a value.
 */
#pragma once

#include "base/buffer.h"
#include "wrapper/git/keys.h"

enum {
    GIT_EDIT_PAGE = 4096
};

typedef struct {
    size_t offset;
    char *bytes;
} GitWrite;

typedef struct {
    Buffer text; /* as it is after the writes */
    struct {
        GitWrite *items;
        size_t count;
    } writes;
    bool is_unseen; /* only `text` will be used, so the writes need not be safe */
} GitEdit;

#define autoedit AUTO(git_edit_free) GitEdit

GitEdit git_edit_begin(const char *text);
/* Adds the writes that give these keys their values. After a failure, none may be carried out. */
NODISCARD bool git_edit_change(GitEdit *edit, const GitKeys *changes);
void git_edit_free(GitEdit *edit);

/* The text without the blank comments that edits have left. */
char *git_edit_tidy(const char *text);
/* `text` with these changes, and tidy, for a file that is written whole. NULL on a failure. */
char *git_edit_text(const char *text, const GitKeys *changes);
