/* The ways besides hooks and .git/config in which git could run what a sandbox has written. */
#include "tests/support/world.h"

#define RUNS_OUTSIDE "can run code outside"

static void make_repository(void)
{
    put(".gitconfig",
        "[user]\nname = Tester\nemail = t@example.test\n[init]\ndefaultBranch = main\n"
        "[advice]\naddEmbeddedRepo = false\n");
    ok("git init -q && git add . && git commit -qm first");
}

static void add_nested(const char *in, const char *name)
{
    autofree char *script = xasprintf(
        "cd %s && git init -q %s && git -C %s commit -q --allow-empty -m a && git add %s 2>&1", in,
        name, name, name);
    ok(script);
}

static void reports(const char *act, const char *path)
{
    const char *said = allowed(".", act);
    assert_contains(said, RUNS_OUTSIDE);
    assert_contains(said, path);
}

TEST(a_staged_repository_is_protected_at_any_depth)
{
    make_repository();
    add_nested(".", "lib");
    add_nested("lib", "deep/er");
    ok("git -C lib commit -qm deep && git -C lib config core.fsmonitor 'touch ~/ran #' && git status -s && test -e ~/ran");
    ok("git -C lib config --unset core.fsmonitor");
    assert_string_equal(allowed(".", "git -C lib commit -q --allow-empty -m b && git add lib"), "");
    refused(".", "git -C lib config core.pager cat");
    refused(".", "echo >lib/.git/hooks/post-index-change");
    refused(".", "echo >>lib/deep/er/.git/config");
    refused(".", "mv lib moved && mv moved lib");
    refused(".", "mv lib/.git lib/moved && mv lib/moved lib/.git");
}

TEST(a_repository_planted_under_a_gitlink_is_reported)
{
    make_repository();
    add_nested(".", "lib");
    ok("git commit -qm lib && rm -rf lib/.git");
    assert_string_equal(allowed(".", "true"), "");
    reports("git init -q lib", "~/project/lib");
    ok("rm -rf lib/.git");
    reports("git init -q --bare other && echo 'gitdir: ../other' >lib/.git", "~/project/lib");
    ok("rm -rf lib/.git");
    reports("ln -s ../other lib/.git", "~/project/lib");
}

TEST(a_git_folder_that_a_later_submodule_update_would_reuse_is_reported)
{
    make_repository();
    reports("git init -q --bare .git/modules/vendor/lib", ".git/modules/vendor/lib");
    assert_string_equal(allowed(".", "true"), "");
    reports("ln -s ../../elsewhere .git/modules/other", ".git/modules/other");
}

TEST(a_project_that_is_made_a_repository_in_another_way_is_reported)
{
    reports("git init -q --bare store && echo 'gitdir: store' >.git", "~/project");
    ok("rm -rf .git store");
    reports("git init -q --bare .", "~/project/HEAD");
}

TEST(a_command_in_a_stopped_rebase_is_reported)
{
    make_repository();
    ok("git commit -q --allow-empty -m second && git commit -q --allow-empty -m third");
    assert_string_equal(
        allowed(
            ".",
            "GIT_SEQUENCE_EDITOR='sed -i.old 1s/pick/edit/' git rebase -qi HEAD~2 >/dev/null 2>&1"),
        "");
    reports("echo ' x touch ~/ran' >>.git/rebase-merge/git-rebase-todo", ".git/rebase-merge");
    reports("echo ../../x >.git/rebase-merge/strategy", ".git/rebase-merge");
    ok("rm .git/rebase-merge/strategy");
    /* From the next start on, that step counts as the user's own. */
    assert_string_equal(allowed(".", "echo noop >>.git/rebase-merge/git-rebase-todo"), "");
    ok("git rebase --continue 2>&1 && test -e ~/ran");
    reports("mkdir .git/sequencer && printf '[options]\\nstrategy = /x\\n' >.git/sequencer/opts",
            ".git/sequencer");
}

TEST(a_rebase_in_a_linked_worktree_is_watched_too)
{
    make_repository();
    ok("git worktree add -q ../side");
    reports(
        "mkdir .git/worktrees/side/rebase-merge && echo 'exec id' >.git/worktrees/side/rebase-merge/git-rebase-todo",
        "side/rebase-merge");
}

TEST(a_hooks_path_counts_however_and_wherever_it_is_written)
{
    make_repository();
    add_nested(".", "lib");
    put("project/.tools/hooks/keep", "");
    put("shared/hooks/keep", "");
    ok("git config --global core.hooksPath .tools/hooks");
    reports("echo >.tools/hooks/pre-commit", "~/project/.tools/hooks");
    reports("mkdir -p lib/.tools/hooks && echo >lib/.tools/hooks/pre-commit", "lib/.tools/hooks");
    ok("git config --global core.hooksPath ../shared/hooks");
    refused(". ~/shared", "echo >~/shared/hooks/pre-commit");
    ok("git config --global core.hooksPath ':(optional)~/shared/hooks'");
    refused(". ~/shared", "echo >~/shared/hooks/pre-commit");
    ok("git config --global --unset core.hooksPath && git config core.hooksPath ':(optional).tools/hooks'");
    reports("echo a >.tools/hooks/pre-commit", "~/project/.tools/hooks");
    ok("git config core.hooksPath \"%(prefix)/$HOME/shared/hooks\"");
    refused(". ~/shared", "echo >~/shared/hooks/pre-commit");
}

LINUX_TEST(pointer_files_stay_protected_past_the_limit_of_git_folders)
{
    make_repository();
    ok("python3 -c 'import os\nfor i in range(1030):\n os.makedirs(f\".git/modules/{i}\")\nos.mkdir(\"last\")' &&"
       "git init -q --separate-git-dir .git/modules/last last && git -C last commit -q --allow-empty -m a && git add last 2>&1");
    refused(".", "echo >>last/.git");
    refused(".", "echo >>.git/modules/last/config");
}

TEST(a_staged_repository_is_found_in_every_format_of_a_large_index)
{
    make_repository();
    add_nested(".", "zlib");
    ok("blob=$(git rev-parse :file) && seq 3000 | sed \"s|.*|100644 $blob\\tmany/folder-&/file|\" | git update-index --index-info && git write-tree");
    const char *const formats[] = {"--index-version 2", "--index-version 4", "--split-index"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        autofree char *convert = xasprintf("git update-index %s", formats[i]);
        ok(convert);
        refused(".", "echo >>zlib/.git/config");
    }
}
