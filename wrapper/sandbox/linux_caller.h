/*
 * What a process in the sandbox is doing, from /proc. It can make all of this up, so it only
 * decides what is reported or asked. The caller frees every `char *` result.
 */
#pragma once

#include "wrapper/init/linux_seccomp.h"

typedef struct {
    char *path;      /* absolute; NULL if the call is not known */
    FileUse use;     /* never USE_BY_FLAGS */
    bool opens;      /* it opens or enters the path, as opposed to looking at it or running it */
    bool follows;    /* a link at the path's end */
    bool lists;      /* it opens a folder */
    bool only_finds; /* with O_PATH */
} FileAccess;

FileAccess caller_access(pid_t pid, const FileCall *call, const uint64_t *arguments);
/* Likewise for the call in which it sleeps, or is about to. */
FileAccess caller_pending_access(pid_t pid);
char *caller_name(pid_t pid);
pid_t caller_parent(pid_t pid);
/* Whether a signal waits for it that is more than routine, as the end of a child is. */
bool caller_is_interrupted(pid_t pid);
