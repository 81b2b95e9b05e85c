/* inotify, for single paths that may not exist yet. Nothing here lists a folder. */
#pragma once

#include "wrapper/mounts/guarded_paths.h"

typedef struct {
    int watch;
    uint32_t events;
    const char *name; /* part of the guarded path, up to the next slash; NULL for any */
    GuardKind kind;
} InotifyEntry;

typedef struct {
    InotifyEntry *items;
    size_t count;
} InotifyEntries;

typedef struct {
    int fd;
    bool incomplete; /* some path could not be added, so the caller must poll */
    InotifyEntries entries;
    InotifyEntries earlier;
} Inotify;

Inotify inotify_open(void);
/* Between these two, the caller adds each path again, because folders may have been replaced. */
void inotify_begin_update(Inotify *inotify);
void inotify_add_path(Inotify *inotify, const GuardedPath *guarded);
void inotify_end_update(Inotify *inotify);

/* Reads what has happened. Gives a bit for each GuardKind that it concerns. */
unsigned inotify_read(const Inotify *inotify);
void inotify_close(Inotify *inotify);
