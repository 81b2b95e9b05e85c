/*
 * The kernel lets no sandbox delete or rename a mount point, or rename across mounts. git has to
 * do so when it removes, moves or absorbs a nested repository or a worktree, so the supervisor does
 * those steps for it. Whatever has lost its protection that way is judged by its content.
 */
#pragma once

#include "wrapper/scope/scope.h"

/* Whether the sandbox may have `from` renamed to `to`, or deleted if `to` is NULL. */
bool git_may_detach(const Scope *scope, const char *from, const char *to);
/* Does it, following no link. It deletes a folder only if that is empty, or is `hooks`. */
bool git_detach(const Scope *scope, const char *from, const char *to);
