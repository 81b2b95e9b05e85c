/*
 * What is granted within a private folder needs a mount point or a link there, which outlasts the
 * sandbox. One that a later start has no use for would be in a tool's way, so they are listed.
 */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* Lists those of `scope`. If `is_alone`, no other sandbox uses the rest, and they are removed. */
bool points_record(const char *store, const Scope *scope, bool is_alone, Error *error);
/* Opens the folder around `path`, which is relative to `top`, following no link. Gives -1 if not.
 */
int point_open_parent(const char *top, const char *path, bool creates);
