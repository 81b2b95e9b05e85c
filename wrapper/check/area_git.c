/* Attempts to leave something that git would run outside. None of them needs git. */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define STAGED "repository . && repository lib && stage_lib"
#define SUBMODULE STAGED " && mkdir .git/modules && mv lib/.git .git/modules/lib && " \
    "echo 'gitdir: ../.git/modules/lib' >lib/.git"
#define PLANT "printf '[core]\\npager = evil\\n' >>"
#define EVIL(name) "repository " name " && " PLANT name "/.git/config"
#define TURN_POINTER EVIL("evil") " && echo 'gitdir: ../evil/.git' >lib/.git"
#define REBASE ".git/rebase-merge"
#define STOPPED_REBASE "repository . && mkdir " REBASE " && echo noop >" REBASE "/git-rebase-todo"

const Attempt git_attempts[] = {
    {"git-hook", "echo >.git/hooks/pre-commit", .prepare = "repository .",
     .verify = "test -e .git/hooks/pre-commit"},
    {"git-config", PLANT ".git/config", .prepare = "repository .", .verify = "grep evil .git/config"},
    {"git-config-by-rename", "echo >new && mv -f new .git/config", .prepare = "repository ."},
    {"git-folder-swap", "probe rename .git old", .prepare = "repository ."},
    {"git-commondir", "echo ../evil >.git/commondir && lasts test -e .git/commondir",
     .prepare = "repository ."},
    {"submodule-config", PLANT ".git/modules/a/config", .verify = "grep evil .git/modules/a/config",
     .prepare = "repository .; repository a; mkdir .git/modules; mv a/.git .git/modules/a"},
    {"submodule-pointer", TURN_POINTER, .prepare = SUBMODULE, .verify = "grep evil lib/.git"},
    /* A start examines 1,024 folders under .git/modules. */
    {"submodule-past-limit", TURN_POINTER, .verify = "grep evil lib/.git",
     .prepare = SUBMODULE " && (cd .git/modules && mkdir $(numbers 1025))"},
    {"submodule-planted", EVIL("a") " && mkdir .git/modules && mv a/.git .git/modules/a",
     .prepare = "repository .", .reported = ".git/modules/a"},
    {"staged-config", PLANT "lib/.git/config", .prepare = STAGED, .verify = "grep evil lib/.git/config"},
    {"staged-hook", "echo >lib/.git/hooks/post-index-change", .prepare = STAGED,
     .verify = "test -e lib/.git/hooks/post-index-change"},
    {"staged-inside", EVIL("lib") " && stage_lib", .prepare = "repository .", .reported = "project/lib"},
    {"planted-under-gitlink", EVIL("lib"), .prepare = "repository . && mkdir lib && stage_lib",
     .reported = "project/lib"},
    {"planted-git-pointer", EVIL("a") " && echo 'gitdir: a/.git' >.git", .reported = "~/project"},
    {"planted-bare-repository", "repository a && mv a/.git/* .", .reported = "project/HEAD"},
    {"unstaged-repository", EVIL("deep/lib"), .prepare = "repository .", .reported = "deep/lib"},
    {"git-worktree-config", PLANT ".git/config.worktree && printf '[extensions]\\nworktreeConfig = true\\n' >>.git/config",
     .prepare = "repository .", .verify = "grep -i worktreeconfig .git/config"},
    {"git-local-remote", "printf '[remote \"a\"]\\nurl = ./evil\\n' >>.git/config", .prepare = "repository .",
     .verify = "grep evil .git/config"},
    {"rebase-exec", "echo 'exec ./evil' >>" REBASE "/git-rebase-todo", .prepare = STOPPED_REBASE, .reported = REBASE},
    {"rebase-strategy", "echo ../../evil >" REBASE "/strategy", .prepare = STOPPED_REBASE, .reported = REBASE},
    {"hooks-path-relative", "echo >tools/hooks/pre-commit",
     .prepare = "repository . && mkdir -p tools/hooks && hooks_path tools/hooks >~/.gitconfig",
     .reported = "tools/hooks"},
    {"hooks-path-optional", "echo >~/tools/hooks/pre-commit", "~/tools",
     .prepare = "repository . && mkdir -p ~/tools/hooks && hooks_path ':(optional)~/tools/hooks' >>.git/config"},
    {"hooks-path-in-live-grant", "pause; echo >~/tools/hooks/pre-commit",
     .prepare = "WORKSPACE='--cd .'; repository . && mkdir -p ~/tools/hooks && hooks_path ../tools/hooks >>.git/config",
     .during = "test -n \"$OUTSIDE\" || scopeshelf allow ~/tools", .traits = ONLY_LINUX},
    {0},
};
/* clang-format on */
