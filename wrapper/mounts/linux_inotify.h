/* inotify, for single paths that may not exist yet. Nothing here lists a folder. */
#pragma once

#include "wrapper/mounts/guarded_paths.h"

typedef struct {
    int watch;
    uint32_t events;
    const char *name; /* in the post's path, up to the next slash; NULL for any */
    GuardKind kind;
} InotifyEntry;

typedef struct {
    InotifyEntry *items;
    size_t count;
} InotifyEntries;

typedef struct {
    int fd;
    bool incomplete; /* the user's inotify limits are reached, so the caller must look by the clock
                      */
    InotifyEntries entries;
    InotifyEntries earlier;
} Inotify;

Inotify inotify_open(void);
/* Between these two, the caller sets each post again: folders may have been replaced. */
void inotify_begin_update(Inotify *inotify);
void inotify_add_path(Inotify *inotify, const GuardedPath *guarded);
void inotify_end_update(Inotify *inotify);

/* Reads what has happened. Gives a bit for each PostKind that it concerns. */
unsigned inotify_read(const Inotify *inotify);
void inotify_close(Inotify *inotify);
