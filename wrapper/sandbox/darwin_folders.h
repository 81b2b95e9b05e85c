/* Without mounts, a sandbox's session and temp folder are real ones, in the user's temp folder. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"

/* The folders that have been created. */
typedef List Folders;

/* The real path of the folder that macOS keeps for this user's temporary files. */
char *folders_user_temp(void);

/* Refuses to use a folder that is there already. */
bool folders_create(Folders *folders, const Scope *scope, const Session *session, Error *error);
void folders_remove(Folders *folders);
