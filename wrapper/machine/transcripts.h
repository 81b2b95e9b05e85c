/* Some agents keep a folder of transcripts for each project. A sandbox gets only its own. */
#pragma once

#include "wrapper/scope/scope.h"

/*
 * The names in `folder` that belong to the scope's projects: where the command starts, and the
 * workspace and the user's writable grants with their subfolders.
 */
List transcripts_select(const Scope *scope, const char *naming, const char *folder);
