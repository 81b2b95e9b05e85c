/* Tells when files in some folders are written, without polling: by inotify, or by kqueue. */
#pragma once

#include "base/list.h"

typedef struct FolderEvents FolderEvents;

/* NULL if the system has no more to give. */
FolderEvents *folder_events_open(void);
/* It is readable when something has happened. */
int folder_events_descriptor(const FolderEvents *events);
/*
 * Watches the files whose names are in `paths`; for a path that ends in a slash, all in that
 * folder. A path that is missing is awaited. False if a limit keeps some from being watched. Call
 * it again after each event, and never at the same time as folder_events_read().
 */
bool folder_events_watch(FolderEvents *events, const List *paths);
/* Takes what has happened, and says whether any of it may concern the paths. Never blocks. */
bool folder_events_read(FolderEvents *events);
/* Accepts NULL. */
void folder_events_close(FolderEvents *events);
