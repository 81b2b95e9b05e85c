/* inotify, for single paths that may not exist yet. Nothing here lists a folder. */
#pragma once

#include "wrapper/mounts/guarded_paths.h"

typedef struct {
    int watch;
    uint32_t events;
    GuardKind kind;
    size_t position; /* of the guarded path */
} InotifyEntry;

typedef struct {
    InotifyEntry *items;
    size_t count;
    Index index; /* by the watch and the name in its folder */
} InotifyEntries;

typedef struct {
    char *path;
    uint32_t events;
    int watch;
} InotifyRecent;

typedef struct {
    int fd;
    bool incomplete; /* some path could not be added, so the caller must poll */
    InotifyEntries entries;
    InotifyEntries earlier;
    InotifyRecent recent[64];
} Inotify;

/* What has happened. */
typedef struct {
    unsigned kinds;      /* a bit for each GuardKind that it concerns */
    Positions positions; /* of the paths that it concerns, in ascending order */
    bool concerns_all;   /* it may concern other paths too */
} InotifyNews;

Inotify inotify_open(void);
/* Between these two, the caller adds each path again, because folders may have been replaced. */
void inotify_begin_update(Inotify *inotify);
void inotify_end_update(Inotify *inotify);
/* News of it has this position. With INDEX_END, it concerns all. */
void inotify_add_path(Inotify *inotify, const GuardedPath *guarded, size_t position);
/* Must come between two of those calls if a path may lead to another folder by now. */
void inotify_forget_paths(Inotify *inotify);

InotifyNews inotify_read(const Inotify *inotify);
void inotify_close(Inotify *inotify);
