/*
 * Inside, git has private copies of each repository's configuration and hooks. The real ones stay
 * protected, and their rules name the copies in `kept_in`. `store` is the real folder of these.
 */
#pragma once

#include "base/error.h"
#include "wrapper/git/copy.h"
#include "wrapper/scope/scope.h"

/* A real path that has a copy, and the writable grant that it lies in. */
typedef struct {
    char *path;
    char *grant;
    FileId grant_id;
} GitCopied;

typedef struct {
    GitCopied *items;
    size_t count;
} GitCopies;

/* What the user should hear of one real path. */
typedef struct {
    char *path;
    List sentences;
    List inside_only; /* keys or hooks that have not been named before */
    int error;        /* why it is not in step, or 0 */
} GitNews;

typedef struct {
    GitNews *items;
    size_t count;
} GitReport;

/* Sets `kept_in` in a scope that is built. What the user has restricted gets no copy. */
void git_copies_assign(Scope *scope, const char *store);
/* Makes the scope's copies, or brings them up to date, before they are mounted. */
bool git_copies_prepare(const Scope *scope, const char *store, Error *error);

/* Those that the sandbox can use now. No I/O. */
GitCopies git_copies_list(const Scope *scope);
/* Carries changes both ways. `report` gets those of which there is something to say. */
void git_copies_sync(const GitCopies *copies, const char *store, GitReport *report);
/* Calls config_file_remember() for all. It takes no lock, as it must be quicker than git. */
void git_copies_remember(const char *store);
/* Call when the sandbox is gone. Cleans up the real files that no other sandbox is using. */
void git_copies_release(const GitCopies *copies, const char *store);
void git_copies_free(GitCopies *copies);
void git_report_free(GitReport *report);

const GitCopyKind *git_copy_kind(const char *path);
/* Why a function of a GitCopyKind has failed. */
const char *git_copy_explain(int cause);
