/*
 * The private copy of a configuration file or of a hooks folder, and where it is kept:
 *
 *   STORE/config/NAME  a file's copy; the sandbox can write this whole folder
 *   STORE/hooks/NAME/  a folder's copy
 *   STORE/base/NAME    the real one at the last merge; the sandbox cannot reach this folder
 */
#pragma once

#include "base/buffer.h"
#include "wrapper/git/keys.h"

#define GIT_STORE_CONFIG "config"
#define GIT_STORE_HOOKS "hooks"
#define GIT_STORE_BASES "base"

/* While it is open, no other scopeshelf works on it. */
typedef struct {
    char *path; /* real */
    int config;
    int hooks;
    int bases;
} GitStore;

#define autostore AUTO(git_store_close) GitStore

typedef struct {
    GitStore *store;
    char *path;       /* of the real file or folder */
    char *git_folder; /* its parent, */
    int folder;       /* which is open */
    char *name;       /* in the store */
    char *birth;      /* of the git folder */
    char *base;       /* NULL if there is none for this repository */
    List named;       /* sorted hashes of the changes that the user knows to be inside only */
    List untold;      /* sentences for the user */
    char *saved;      /* the last three as they are stored */
    size_t saved_length;
} GitCopy;

#define autocopy AUTO(git_copy_close) GitCopy

typedef enum {
    GIT_SYNC_INWARDS, /* writes no real file */
    GIT_SYNC_START,   /* also replaces a copy that is broken */
    GIT_SYNC_RUNNING,
    GIT_SYNC_ALONE /* no sandbox uses the real file */
} GitSyncMode;

/* A change that applies inside only. */
typedef struct {
    GitKey key;     /* of a hook: its path in the folder, and a fingerprint */
    List outside;   /* the values that the real one has */
    Buffer content; /* of a hook, or where it links to; no data if it is removed */
    mode_t mode;
} GitChange;

typedef struct {
    GitChange *items;
    size_t count;
} GitChanges;

/* What differs between configuration and hooks. Each function leaves its cause in errno. */
typedef struct {
    /* `inside_only` gets what is not carried over. EAGAIN if a lock is in the way. */
    bool (*sync)(GitCopy *copy, GitSyncMode mode, GitKeys *inside_only);
    void (*list)(const GitCopy *copy, GitChanges *changes);
    /* Writes just what `change` holds, whatever the sandbox has done since it was listed. */
    bool (*adopt)(const GitCopy *copy, const GitChange *change);
    bool (*discard)(const GitCopy *copy, const GitChange *change);
} GitCopyKind;

NODISCARD bool git_store_open(const char *path, GitStore *store);
/* The real paths that it has copies of. */
List git_store_paths(const GitStore *store);
void git_store_close(GitStore *store);

bool git_copy_is_of_hooks(const char *path);
/* Where the store at `store` keeps the copy of the real `path`. */
char *git_copy_location(const char *store, const char *path);
/* False if the git folder is gone. */
NODISCARD bool git_copy_open(GitStore *store, const char *path, GitCopy *copy);
/* Adds a sentence about it to `untold`. */
void git_copy_note(GitCopy *copy, const char *format, ...) PRINTF(2, 3);
void git_copy_set_base(GitCopy *copy, const char *text);
/* Stores the base, `named` and `untold`, if they have changed. */
NODISCARD bool git_copy_save(GitCopy *copy);
/* Moves a file's copy out of the sandbox's reach, and gives its new path. */
char *git_copy_put_aside(const GitCopy *copy);
void git_copy_close(GitCopy *copy);

void git_changes_add(GitChanges *changes, const GitKey *key, const GitKeys *outside);
void git_change_free(GitChange *change);
