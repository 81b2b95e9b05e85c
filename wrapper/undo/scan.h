/* Walks a workspace that a sandbox may be changing, by descriptor, and stores what it finds. */
#pragma once

#include <sys/stat.h>

#include "wrapper/undo/tree.h"

enum {
    SCAN_MAX_ENTRIES = 1000000,
    SCAN_MAX_DEPTH = 200,
    SCAN_FOLDER_MODE = S_IRUSR | S_IXUSR /* what `forces` adds to a folder while it is read */
};

typedef struct {
    Objects *objects;
    uint64_t max_file_size;
    uint64_t room; /* in bytes on disk; once `objects->added` exceeds it, the scan gives EDQUOT */
    bool only_measures; /* stores nothing, and counts in `objects->added` what it would at most */
    bool forces;        /* opens what the owner has closed, and then puts the mode back */
    const struct stat *own_folder; /* scopeshelf's, which is left out */
    /* Is called often, with the files so far. False ends the scan with ECANCELED. May be NULL. */
    bool (*goes_on)(void *context, size_t entries);
    void *context;

    /* Results. */
    size_t entries;
    size_t files; /* outside .git */
    size_t skipped;
    size_t unread;

    uint64_t began; /* for scan.c */
    dev_t device;
} Scan;

/* A file is not read again if `previous` vouches for it. Sets errno; E2BIG for too many entries. */
bool scan_workspace(Scan *scan, const char *workspace, const Node *previous, Node *root);
/* Likewise for one file or link, which is always read. */
bool scan_one(Scan *scan, int folder, const char *name, Node *node);
