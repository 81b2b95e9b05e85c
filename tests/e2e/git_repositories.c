/* Submodules, worktrees and nested repositories come and go inside as they do outside. */
#include "tests/support/screen.h"

#define RUNS_OUTSIDE "can run code outside"
/* Python code whose deletions and renames reach the supervisor, as those of `git rm` do. */
#define UNDER_GIT(code)                                                                            \
    "echo 'import os; " code "' >act.py && git -c 'alias.x=!python3 act.py' x rm"
#define THERE_AND_BACK(from, to)                                                                   \
    UNDER_GIT("os.rename(\"" from "\", \"" to "\"); os.rename(\"" to "\", \"" from "\")")
#define EVIL "git init -q evil && git -C evil config core.fsmonitor 'touch ~/ran #'"

static void make_repository(void)
{
    put(".gitconfig",
        "[user]\nname = Tester\nemail = t@example.test\n[init]\ndefaultBranch = main\n"
        "[advice]\naddEmbeddedRepo = false\n[protocol \"file\"]\nallow = always\n");
    ok("git init -q ~/library && git -C ~/library commit -q --allow-empty -m a && git init -q && git add . && git commit -qm first");
}

static void add_submodule(void)
{
    ok("git submodule -q add ~/library libs/sub && git commit -qm sub");
}

static void quietly(const char *act)
{
    assert_string_equal(allowed(". ~/library:ro", act), "");
}

TEST(a_submodule_of_the_start_can_be_removed)
{
    make_repository();
    add_submodule();
    quietly("git rm -q libs/sub && git commit -qm gone");
    prints("git status -s; ls libs", "");
}

TEST(worktrees_in_the_project_are_added_moved_repaired_and_removed)
{
    make_repository();
    ok("git worktree add -q old && git worktree add -q lost && git worktree add -q stays");
    quietly(
        "git worktree add -q new && git worktree move old moved && git worktree remove moved && rm -r lost &&"
        "git worktree prune && mv stays renamed && git worktree repair renamed >/dev/null 2>&1");
    prints("ls .git/worktrees; git -C new status -s; git -C renamed branch --show-current",
           "new\nstays\nstays\n");
}

LINUX_TEST(a_worktree_with_protected_files_can_be_removed)
{
    make_repository();
    add_submodule();
    ok("git worktree add -q side && git -C side submodule -q update --init && git -C side sparse-checkout set libs");
    refused(".", "cd .git/worktrees && mv side x && mv x side");
    quietly("git worktree remove -f side");
    ok("test ! -e side && test ! -e .git/worktrees");
}

LINUX_TEST(an_embedded_repository_is_moved_absorbed_and_removed)
{
    make_repository();
    ok("for name in a b c; do git clone -q ~/library $name && git submodule -q add ~/library $name; done; git commit -qm all");
    const char *said = allowed(
        ". ~/library:ro",
        "git mv a moved && git rm -qf b && git clone -q ~/library d && git submodule -q add ~/library d &&"
        "git submodule absorbgitdirs c d");
    assert_lacks(said, RUNS_OUTSIDE);
    prints(
        "git status -s --no-renames; cat c/.git d/.git; git -C c rev-parse --show-prefix; git -C moved log --format=%s",
        "M  .gitmodules\nD  a\nD  b\nA  d\nA  moved\ngitdir: ../.git/modules/c\ngitdir: ../.git/modules/d\n\na\n");
}

TEST(ordinary_new_repositories_raise_no_alarm)
{
    make_repository();
    quietly(
        "git clone -q ~/library deep/clone && git init -q fresh && git init -q --bare bare.git && git submodule -q add ~/library sub");
    ok("rm -rf .git sub");
    quietly("git init -q && git remote add origin https://example.test/a.git");
}

TEST(a_new_repository_that_could_run_code_is_reported_although_it_is_not_staged)
{
    make_repository();
    assert_contains(allowed(".", "mkdir -p a/b && cd a/b && " EVIL),
                    "~/project/a/b/evil/.git/config");
    assert_string_equal(
        allowed(".", "git -C a/b/evil -c core.fsmonitor=false commit -q --allow-empty -m a"), "");
    assert_contains(allowed(".", "echo >a/b/evil/.git/hooks/pre-commit"),
                    "evil/.git/hooks/pre-commit");
    assert_contains(allowed(".", "git init -q --bare x && git -C x config core.pager evil"),
                    "~/project/x/config");
    assert_contains(allowed(".", "git init -q y && git -C y config core.worktree ~"),
                    "y/.git/config");
    assert_contains(allowed(".", "git init -q z && git -C z remote add a evil::b"),
                    "z/.git/config");
}

TEST(a_pointer_that_is_turned_to_a_command_is_put_back)
{
    make_repository();
    add_submodule();
    ok("git worktree add -q ../side && " EVIL " && git -C evil commit -q --allow-empty -m a");
    const char *const acts[] = {"echo 'gitdir: ../../evil/.git' >libs/sub/.git",
                                "ln -sf ../../evil/.git libs/sub/.git",
                                "echo ../../../evil/.git >.git/worktrees/side/commondir"};
    const char *use =
        "rm -f ~/ran; git status >/dev/null 2>&1; git -C ../side status >/dev/null 2>&1; test -e ~/ran";
    for (size_t i = 0; i < COUNT(acts); i++) {
        assert_contains(allowed(".", acts[i]), RUNS_OUTSIDE);
        assert_int_equal(sh(use).status, 1);
        ok("cp libs/sub/.git ~/pointer");
        ok(acts[i]);
        ok(use);
        ok("rm libs/sub/.git; mv ~/pointer libs/sub/.git; echo ../.. >.git/worktrees/side/commondir");
    }
}

LINUX_TEST(a_turned_pointer_is_put_back_while_the_sandbox_runs)
{
    make_repository();
    add_submodule();
    allowed(
        ".", EVIL
        " && echo 'gitdir: ../../evil/.git' >libs/sub/.git && until grep -q modules libs/sub/.git; do sleep 0.01; done");
}

TEST(the_hooks_path_counts_in_a_new_worktree)
{
    make_repository();
    ok("mkdir hooks && echo true >hooks/pre-commit && git add . && git commit -qm hooks && git config core.hooksPath hooks");
    quietly("git worktree add -q a");
    assert_contains(allowed(".", "git worktree add -q b && echo id >b/hooks/pre-commit"),
                    "b/hooks/pre-commit");
}

LINUX_TEST(git_cannot_have_other_protected_or_blocked_paths_moved)
{
    make_repository();
    add_submodule();
    put("project/conf/.env", "token\n");
    ok("git add conf && git commit -qm conf");
    const char *const acts[] = {
        THERE_AND_BACK("conf/.env", ".git/x"),        THERE_AND_BACK("conf", ".git/x"),
        THERE_AND_BACK(".git/config", ".git/x"),      THERE_AND_BACK(".git/hooks", ".git/x"),
        THERE_AND_BACK(".git/modules/libs/sub", "x"), THERE_AND_BACK(".git", "x"),
    };
    allowed(". --block conf/.env", THERE_AND_BACK("file", ".git/x"));
    for (size_t i = 0; i < COUNT(acts); i++)
        refused(". --block conf/.env", acts[i]);
}

LINUX_TEST(a_nested_configuration_that_is_deleted_and_written_anew_is_reported)
{
    make_repository();
    ok("git clone -q ~/library lib && git add lib");
    put("project/new", "[core]\npager = evil\n");
    assert_contains(
        allowed(
            ".",
            UNDER_GIT(
                "os.unlink(\"lib/.git/config\"); open(\"lib/.git/config\", \"w\").write(open(\"new\").read())")),
        "lib/.git/config");
}

TEST(a_worktree_beside_the_project_fails_before_it_changes_anything)
{
    make_repository();
    fails("scopeshelf run . -- git worktree add ../b -b b", 128, "git has changed nothing");
    prints("git branch; ls .git/worktrees 2>/dev/null; test ! -e ../b", "* main\n");
    ok("git worktree add -q ../b -b b");
    fails("scopeshelf run . -- git worktree remove b", 128, "git has changed nothing");
    prints("git -C ../b status -s", "");
}

static void agree(Window *window, const char *subject)
{
    see(window, subject);
    see(window, "Esc denies.");
    type(window, "1\r");
}

LINUX_TEST(a_worktree_beside_the_project_raises_a_card)
{
    make_repository();
    Window *window = window_open("exec scopeshelf shell . --shell sh");
    see_prompt(window, "$ ");
    type(window, "git worktree add -q ../trees/b -b b; echo added $?\r");
    see(window, "asks for a new folder");
    ok("test ! -e ~/trees");
    agree(window, "~/trees/b");
    see(window, "added 0");
    prints("git -C ~/trees/b status -sb", "## b\n");

    type(window, "git worktree move b ../c; echo moved $?\r");
    agree(window, "~/c");
    see(window, "moved 0");
    prints("git -C ~/c status -sb; ls ~/trees", "## b\n");

    type(window, "git worktree remove ../c; echo removed $?\r");
    see(window, "removed 0");
    ok("test ! -e ~/c && test ! -e .git/worktrees");
    type(window, "git worktree add -q ../c b; echo again $?\r");
    agree(window, "~/c");
    see(window, "again 0");
    assert_lacks(transcript(window), "run code");
}

TEST(files_that_the_configuration_names_are_readable_unless_they_are_secret)
{
    make_repository();
    put("private/mailmap", "Other <t@example.test>\n");
    put("private/included", "[blame]\nignoreRevsFile = ~/private/revisions\n");
    put("private/revisions", "# none\n");
    ok("ssh-keygen -qt ed25519 -N '' -f ~/.ssh/key && echo t@example.test $(cat ~/.ssh/key.pub) >~/.ssh/signers &&"
       "git config --global user.signingKey ~/.ssh/key && git config --global gpg.format ssh &&"
       "git config gpg.ssh.allowedSignersFile ~/.ssh/signers && git config mailmap.file ~/private/mailmap &&"
       "git config include.path ~/private/included && git config diff.orderFile ~/.ssh/id && git commit -qS --allow-empty -m signed");
    for (int start = 0; start < 2; start++)
        assert_string_equal(
            allowed(
                ".",
                "git log -1 --format='%aN %G?' -O/dev/null && cat ~/private/revisions && test -s ~/.ssh/key.pub"),
            "Other G\n# none\n");
    refused(".", "cat ~/.ssh/key");
    refused(".", "cat ~/.ssh/id");
}

TEST(a_file_that_a_sandbox_has_named_stays_hidden)
{
    make_repository();
    put("private/included", "[mailmap]\nfile = ~/secret\n");
    allowed(". --enable git-config",
            "git config mailmap.file ~/secret && git config include.path ~/private/included");
    refused(".", "cat ~/secret");
    allowed(".", "echo ~/library/.git/objects >.git/objects/info/alternates");
    refused(".", "ls ~/library/.git/objects");
}

TEST(borrowed_objects_are_readable)
{
    make_repository();
    ok("git clone -q --shared ~/library ~/borrower");
    for (int start = 0; start < 2; start++)
        assert_string_equal(
            allowed("~/borrower", "git -C ~/borrower log --format=%s && git -C ~/borrower gc -q"),
            "a\n");
}

TEST(ways_to_other_repositories_hooks_are_reported)
{
    make_repository();
    add_submodule();
    put("project/plant", "git init -q --bare $1 && echo true >$1/hooks/pre-receive\n");
    assert_contains(
        allowed(".",
                "sh plant .git/e.git && git init -q n && git -C n remote add origin ../.git/e"),
        "e.git/hooks/pre-receive");
    assert_contains(allowed(".", "mkdir -p .git/remotes && echo URL: evil >.git/remotes/upstream"),
                    "remotes/upstream");
    assert_contains(allowed(".", "mv libs/sub moved && ln -s ~/library libs/sub"), "libs/sub");
    assert_contains(
        allowed(".", "git init -q --bare d/g && git -C d/g config core.pager evil && rm d/g/HEAD"),
        "d/g/config");
}

LINUX_TEST(a_half_deleted_git_folder_of_a_submodule_is_named)
{
    make_repository();
    add_submodule();
    assert_contains(allowed(".", "git rm -q libs/sub; rm -rf .git/modules; git submodule status"),
                    "modules/libs/sub is protected");
}
