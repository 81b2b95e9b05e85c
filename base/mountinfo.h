/* Linux's list of mounts; see proc_pid_mountinfo(5). */
#pragma once

#include "base/list.h"

enum {
    MOUNTINFO_ID,
    MOUNTINFO_DEVICE = 2,
    MOUNTINFO_ROOT,
    MOUNTINFO_POINT,
    MOUNTINFO_OPTIONS,
    MOUNTINFO_MAX_BYTES = 16 << 20
};

typedef struct {
    List *items; /* the fields of a line, unescaped; at least those above */
    size_t count;
} MountInfo;

/* `text` may be NULL. */
MountInfo mountinfo_parse(const char *text);
void mountinfo_free(MountInfo *mounts);
