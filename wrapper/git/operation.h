/*
 * A rebase or cherry-pick that is under way keeps its remaining steps in the git folder, and
 * `--continue` outside carries them out.
 */
#pragma once

#include "wrapper/scope/scope.h"

void git_watch_operations(Watches *watches, const char *git_folder);
/* Whether this is such a folder, and git has removed it at the operation's end. */
bool git_operation_is_over(const char *path);
/* What in such a watched folder is not known to be harmless: steps, and merge strategies. */
List git_operation_commands(const char *folder);
/* Adds those folders of a git folder that have any. */
void git_judge_operations(const char *git_folder, List *suspects);
