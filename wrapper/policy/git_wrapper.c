#include "wrapper/policy/git_wrapper.h"

#include "base/text.h"
#include "shellrc/wrapper.h"

enum {
    MAX_SETTINGS = 10000
};

#define CALL_US "exec \"${0%/*}/scopeshelf\" " SESSION_GIT_COMMAND " \"$@\""

/* A shell starts faster than we do, so it picks out the commands that move or delete folders. */
static const char by_mounts[] =
    "#!/bin/sh\n"
    "[ ! -e \"${0%/*}/../git/before.sh\" ] || . \"${0%/*}/../git/before.sh\"\n"
    "for word; do\n"
    "    case $word in rm | mv | clean | submodule | worktree | --recurse-submodules)\n"
    "        " CALL_US "\n"
    "    esac\n"
    "done\n";
static const char by_name[] = "#!/bin/sh\n" CALL_US "\n";

static bool is_installed(const Policy *policy, const char *program)
{
    autofree char *path =
        find_program(program, list_value(&policy->environment, "PATH"), policy->scope.folder);
    return path != NULL;
}

/* Git LFS stores a copy of each file that git compares, even for `git status`. */
static void move_lfs_storage(Policy *policy)
{
    List *environment = &policy->environment;
    const char *known = list_value(environment, "GIT_CONFIG_COUNT");
    uint64_t count = 0;
    if (known != NULL && !text_number(known, MAX_SETTINGS, &count))
        return;
    list_take(environment, xasprintf("GIT_CONFIG_KEY_%ju=lfs.storage", (uintmax_t)count));
    list_take(environment,
              xasprintf("GIT_CONFIG_VALUE_%ju=%s/git-lfs", (uintmax_t)count, policy->backend.temp));
    autofree char *more = xasprintf("%ju", (uintmax_t)count + 1);
    list_set(environment, "GIT_CONFIG_COUNT", more);
}

void git_wrapper_add(Policy *policy)
{
    if (policy->scope.read_only_mode && is_installed(policy, "git-lfs"))
        move_lfs_storage(policy);
    if (!is_installed(policy, "git"))
        return;
    autofree char *plain = wrapper_script(&(Wrapper){.program = "git"});
    char *script = policy->backend.by_name ? xstrdup(by_name)
                                           : xasprintf("%s%s", by_mounts, strchr(plain, '\n') + 1);
    list_take(&policy->session_texts, script);
    PUSH(&policy->session.files, (Embedded){"bin/git", script});
}
