#include "wrapper/policy/git_wrapper.h"

#include "base/path.h"
#include "base/text.h"
#include "shellrc/wrapper.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/policy/git_covers.h"
#include "wrapper/policy/git_variables.h"

#define CALL_US "exec \"${0%%/*}/scopeshelf\" " SESSION_GIT_COMMAND " \"$@\""
#define MOVING_WORDS "rm | mv | clean | submodule | worktree | install | --recurse-submodules"
#define RESTORING_WORDS " | reset | checkout | restore | switch"

static bool is_installed(const Policy *policy, const char *program)
{
    autofree char *path =
        find_program(program, list_value(&policy->environment, "PATH"), policy->scope.folder);
    return path != NULL;
}

/* A shell starts faster than we do, so with mounts it picks out the commands that need us. */
static char *script_for(const Policy *policy, bool has_fixed_files)
{
    if (policy->backend.by_name)
        return xasprintf("#!/bin/sh\n" CALL_US "\n");
    autofree char *plain = wrapper_script(&(Wrapper){.program = "git"});
    return xasprintf("#!/bin/sh\nfor word; do case $word in " MOVING_WORDS "%s) " CALL_US
                     "; esac; done%s",
                     has_fixed_files ? RESTORING_WORDS : "", strchr(plain, '\n'));
}

void git_wrapper_add(Policy *policy)
{
    /* Git LFS stores a copy of each file that git compares, even for `git status`. */
    autofree char *lfs = path_join(policy->backend.temp, "git-lfs");
    if (policy->scope.read_only_mode && is_installed(policy, "git-lfs"))
        git_variables_add(policy, "lfs.storage", lfs);
    const bool has_tracked_covers = git_covers_hide(policy);
    if (!is_installed(policy, "git"))
        return;
    char *script = script_for(policy, has_tracked_covers ||
                                          list_has(&policy->merged.features, FEATURE_REPOSITORY));
    list_take(&policy->session_texts, script);
    PUSH(&policy->session.files, (Embedded){"bin/git", script});
}
