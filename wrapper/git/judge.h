/*
 * Decides by its content whether a git folder that is not protected could make git run code. What
 * `git init`, `clone`, `submodule add` and `worktree add` write is harmless; the rest is not.
 */
#pragma once

#include "base/list.h"

/* `setting` is as from git_config_parse(). The caller has to check where core.worktree leads. */
bool git_setting_is_harmless(const char *setting);
/* Whether this is the text that Git LFS installs as the hook `name`. */
bool git_hook_is_from_lfs(const char *name, const char *text);

typedef struct {
    List suspects;   /* paths that are not harmless */
    List work_trees; /* the values of core.worktree */
    List remotes;    /* URLs that are paths: a push there runs that repository's hooks */
} GitVerdict;

/* The hooks of a protected folder are left out. */
GitVerdict git_judge_folder(const char *git_folder, bool is_protected);
void git_verdict_free(GitVerdict *verdict);
