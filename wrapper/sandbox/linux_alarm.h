/* inotify, for single paths that may not exist yet. Nothing here lists a folder. */
#pragma once

#include "wrapper/bubblewrap/posts.h"

typedef struct {
    int watch;
    uint32_t events;
    const char *name; /* in the post's path, up to the next slash; NULL for any */
    PostKind kind;
} Tripwire;

typedef struct {
    Tripwire *items;
    size_t count;
} Tripwires;

typedef struct {
    int fd;
    bool incomplete; /* the user's inotify limits are reached, so the caller must look by the clock
                      */
    Tripwires wires;
    Tripwires earlier;
} Alarm;

Alarm alarm_open(void);
/* Between these two, the caller sets each post again: folders may have been replaced. */
void alarm_begin(Alarm *alarm);
void alarm_set(Alarm *alarm, const Post *post);
void alarm_finish(Alarm *alarm);

/* Reads what has happened. Gives a bit for each PostKind that it concerns. */
unsigned alarm_read(const Alarm *alarm);
void alarm_close(Alarm *alarm);
