/* Which changes to a repository's configuration a sandbox may make for the outside too. No I/O. */
#pragma once

#include "wrapper/git/edit.h"

/* What the conditions need to know of the file's surroundings. */
typedef struct {
    const char *git_folder;
    const char *work_tree; /* that a submodule's own must lie in; NULL if it is no submodule's */
    bool is_per_worktree;  /* the file is a config.worktree */
    bool may_enable_worktree_files; /* none of them has a key beyond the allowlist */
} GitPlace;

/*
 * Brings the text of `edit` as close to `wanted` as the allowlist permits. `redirecting` gets those
 * of the changes that can send a push or a fetch elsewhere.
 */
NODISCARD bool git_allowlist_apply(const GitPlace *place, const GitKeys *wanted, GitEdit *edit,
                                   GitKeys *redirecting);
/* Whether a sandbox could have written all of this config.worktree. */
bool git_allowlist_covers(const char *text);
