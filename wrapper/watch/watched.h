/* Notices changes to the files that run code outside, but that a sandbox must be able to write. */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct Watched Watched;

typedef enum {
    SCAN_FILES,
    SCAN_ALL,  /* may cost reading the project's index */
    SCAN_FINAL /* trusts no time stamp: a write through a mapping need not change it */
} ScanDepth;

/* Notes how the scope's watched files are now, but for the first `known` of them. */
Watched *watched_new(const Scope *scope, size_t known);
/* Adds the files that have changed since the last scan, and the newly staged repositories. */
void watched_scan(Watched *watched, ScanDepth depth, List *files, List *repositories);
/* Takes over the files and the scope of `newer`, and frees it. */
void watched_merge(Watched *watched, Watched *newer);
/* Accepts NULL. */
void watched_free(Watched *watched);
