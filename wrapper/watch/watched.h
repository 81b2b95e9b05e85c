/* Notices changes to the files that run code outside, but that a sandbox must be able to write. */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct Watched Watched;

typedef enum {
    SCAN_FILES,
    SCAN_ALL,  /* may cost reading the project's index */
    SCAN_FINAL /* trusts no time stamp: a write through a mapping need not change it */
} ScanDepth;

typedef struct {
    List files;
    List repositories; /* files in git folders that are not protected */
    List notices;      /* sentences about grants that were moved or deleted */
    bool lacks_own_file;
} ScanResult;

/* Notes how the scope's watched files are now, but for the first `known` of them. */
Watched *watched_new(const Scope *scope, size_t known);
/* Adds what has changed since the last scan. Paths are those that the machine has now. */
void watched_scan(Watched *watched, ScanDepth depth, ScanResult *result);
bool watched_may_delete(const Watched *watched, const char *path);
/* Calls git_detach(), and from then on judges what was protected there. Sets errno. */
bool watched_detach(Watched *watched, const char *from, const char *to);
/* Takes over the files and the scope of `newer`, and frees it. */
void watched_merge(Watched *watched, Watched *newer);
/* Takes the descriptor of the private folder at `path`. Another thread may be scanning. */
void watched_hold_transcripts(Watched *watched, const char *path, int folder);
/* Copies the new transcripts out of those folders. Gives the paths that are not complete. */
List watched_save_transcripts(const Watched *watched);
/* Accepts NULL. */
void watched_free(Watched *watched);
