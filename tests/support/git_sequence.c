#include "tests/support/git_sequence.h"

#include "base/buffer.h"
#include "base/text.h"

/* $a and $b are 1 or 2, so that commands often meet what earlier ones have made. $n counts. */
/* clang-format off */
static const char *const commands[] = {
    "echo $n >>dir$a/file$b && git add dir$a && git commit -m $n",
    "echo $n >>dir$a/file$b", "git commit -am $n", "git stash", "git stash pop", "git reset --hard",
    "git checkout -b topic$a", "git checkout topic$a", "git checkout main", "git checkout shared$a",
    "git checkout -b track$a --track origin/shared$b", "git branch -m renamed$a", "git branch -D topic$a",
    "git branch --set-upstream-to origin/shared$a", "git branch --unset-upstream",
    "git push -u origin HEAD", "git fetch --all", "git pull --no-rebase --no-edit",
    "git rebase origin/shared$a || git rebase --abort", "git merge --no-edit origin/shared$a || git merge --abort",
    "git remote add other$a https://example.test/library.git", "git remote rename other$a other$b",
    "git remote remove other$a", "git config user.name Name$n", "git config pull.ff only",
    "git config --unset pull.ff", "git tag v$n", "git gc", "git pack-refs --all",
    "git sparse-checkout set dir$a libs", "git sparse-checkout disable",
    "git submodule add https://example.test/library.git libs/new$a", "git submodule update --init --recursive",
    "git submodule deinit -f libs/old$a", "git submodule sync", "git submodule absorbgitdirs",
    "git rm -f libs/old$a", "git mv libs/old$a libs/new$b", "git rm -f libs/new$a",
    "git checkout --recurse-submodules -f shared$a",
    "git worktree add trees/w$a -b work$n", "git worktree remove -f trees/w$a",
    "git worktree move trees/w$a trees/w$b", "rm -rf trees/w$a && git worktree prune", "git worktree repair",
};

static const char prepare[] =
    "set -e; cd ~/world; git init -q inner; git -C inner commit -q --allow-empty -m inner;"
    "git clone -q --bare inner remotes/inner.git; git init -q library; cd library;"
    "git submodule -q add https://example.test/inner.git; git commit -qm library;"
    "git clone -q --bare . ../remotes/library.git; git init -q ../seed; cd ../seed; mkdir dir1 dir2;"
    "touch dir1/file1 dir1/file2 dir2/file1 dir2/file2; echo /trees >.gitignore; git add .; git commit -qm first;"
    "git branch shared1; for n in 1 2; do git submodule -q add https://example.test/library.git libs/old$n; done;"
    "git commit -qm modules; git branch shared2; git clone -q --bare . ../remotes/project.git; cd ..;"
    "git clone -q https://example.test/project.git work; cd work;"
    "git submodule -q update --init --recursive libs/old1; git worktree add -q trees/w1";

/* What the user finds afterwards, outside. */
static const char describe[] =
    "cd ~/world/work; git for-each-ref; git status -sb; git worktree list --porcelain;"
    "git submodule status --recursive; git -C ../remotes/project.git for-each-ref;"
    "git config --local -l | sort; git submodule -q foreach --recursive 'git status -sb; git config --local -l | sort';"
    "find . -path ./.git -prune -o -type f -exec cksum {} + | sort -k3";
/* clang-format on */

#define FIXED_TIME                                                                                 \
    "export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000';"

static char *make_script(unsigned seed, size_t length)
{
    Buffer script = {0};
    buffer_add(&script, FIXED_TIME "\n");
    for (size_t i = 0; i < length; i++) {
        const unsigned drawn = (unsigned)rand_r(&seed) >> 4;
        const char *command = commands[(drawn >> 2) % COUNT(commands)];
        buffer_printf(
            &script,
            "a=%u b=%u n=%zu; { %s; } >/dev/null 2>>../remotes/errors; echo \"%s: $?\"; git status -sb 2>&1\n",
            1 + (drawn & 1), 1 + (drawn >> 1 & 1), i, command, command);
    }
    return buffer_finish(&script);
}

/* The private configuration outlasts a sandbox, so each run gets a state folder of its own. */
static void run_in_new_clone(const char *runner, const char *result)
{
    autofree char *script = xasprintf(
        "rm -rf ~/world ~/.local/state; cp -a ~/pristine ~/world; cd ~/world/work; %s sh ../remotes/script >~/%s 2>~/said; { grep -v 'next push or fetch' ~/said; %s; } >>~/%s 2>&1",
        runner, result, describe, result);
    ok(script);
}

void compare_git_sequence(unsigned seed, size_t length)
{
    if (sh("test -d ~/pristine").status != 0) {
        ok("git config --global user.name Tester; git config --global user.email t@example.test;"
           "git config --global init.defaultBranch main; git config --global protocol.file.allow always;"
           "git config --global gc.autoDetach false; git config --global maintenance.auto false;"
           "git config --global url.$HOME/world/remotes/.insteadOf https://example.test/; mkdir -p ~/world/remotes");
        autofree char *script = xasprintf(FIXED_TIME "%s; mv ~/world ~/pristine", prepare);
        ok(script);
    }
    autofree char *script = make_script(seed, length);
    put("pristine/remotes/script", script);
    run_in_new_clone("", "outside");
    run_in_new_clone("scopeshelf run . ../remotes --", "inside");
    const Result difference =
        sh("diff -U6 ~/outside ~/inside || { tail -n 12 ~/world/remotes/errors; false; }");
    if (difference.status != 0)
        fail_msg("with seed %u:\n%s", seed, difference.output);
}
