/* The ways besides hooks and .git/config in which git could run what a sandbox has written. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"
#include "tests/support/world.h"

#define INIT_WITH_PAGER "git init -q --template ~/project/template "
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
    put("project/template/config", "[core]\npager = evil\n");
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
    kept_inside(".", "git -C lib config core.pager cat", GIT_FILES);
    kept_inside(".", "echo >lib/.git/hooks/post-index-change", GIT_FILES);
    kept_inside(".", "echo >>lib/deep/er/.git/config", GIT_FILES);
    refused(".", "mv lib moved && mv moved lib");
    refused(".", "mv lib/.git lib/moved && mv lib/moved lib/.git");
}

TEST(a_repository_planted_under_a_gitlink_is_reported)
{
    make_repository();
    add_nested(".", "lib");
    ok("git commit -qm lib && rm -rf lib/.git");
    assert_string_equal(allowed(".", "true"), "");
    reports(INIT_WITH_PAGER "lib", "~/project/lib");
    ok("rm -rf lib/.git");
    reports(INIT_WITH_PAGER "--bare other && echo 'gitdir: ../other' >lib/.git", "~/project/other");
    ok("rm -rf lib/.git");
    reports("ln -s ../other lib/.git", "~/project/lib");
}

TEST(a_git_folder_that_a_later_submodule_update_would_reuse_is_reported)
{
    make_repository();
    reports(INIT_WITH_PAGER "--bare .git/modules/vendor/lib", ".git/modules/vendor/lib");
    assert_string_equal(allowed(".", "true"), "");
    reports("ln -s ../../elsewhere .git/modules/other", ".git/modules/other");
}

TEST(a_lock_of_scopeshelf_raises_no_alarm_and_hides_nothing)
{
    make_repository();
    ok("git init -q --bare .git/modules/lib");
    assert_string_equal(allowed(".", "ln -s scopeshelf .git/modules/lib/config.lock"), "");
    reports(INIT_WITH_PAGER "--bare .git/modules/lib/scopeshelf", "lib/scopeshelf/config");
    reports("ln -s scopeshelf2 .git/modules/lib/other.lock", "lib/other.lock");
}

TEST(what_comes_and_goes_during_a_scan_raises_no_alarm)
{
    make_repository();
    ok("git init -q --bare .git/modules/lib && mkdir .git/rebase-merge");
    put("project/churn.py", "import itertools, os\n"
                            "lib, todo = '.git/modules/lib/', '.git/rebase-merge/git-rebase-todo'\n"
                            "for n in itertools.count():\n"
                            " os.mkdir(f'{lib}{n}'); os.symlink('scopeshelf', lib + 'a.lock')\n"
                            " open(todo, 'w').close(); os.remove(lib + 'a.lock')\n"
                            " os.rmdir(f'{lib}{n}'); os.remove(todo)\n"
                            " if n == 0: open('started', 'w').close()\n");
    Window *window = window_open("exec scopeshelf shell .");
    see(window, MARK);
    enter(window, "{ python3 churn.py & }");
    eventually("test -e started");
    for (int prompt = 0; prompt < 200; prompt++)
        enter(window, ":");
    type(window, "kill $! && exit 0\r");
    assert_int_equal(window_wait(window), 0);
    assert_lacks(transcript(window), "can run code");
}

TEST(a_project_that_is_made_a_repository_in_another_way_is_reported)
{
    reports(INIT_WITH_PAGER "--bare store && echo 'gitdir: store' >.git", "~/project/store/config");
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
    reports("ln -s nowhere .git/rebase-merge/strategy", ".git/rebase-merge");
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

LINUX_TEST(pointer_files_stay_watched_past_the_limit_of_git_folders)
{
    make_repository();
    ok("python3 -c 'import os\nfor i in range(16390):\n os.makedirs(f\".git/modules/{i}\")\nos.mkdir(\"last\")' &&"
       "git init -q --separate-git-dir .git/modules/last last && git -C last commit -q --allow-empty -m a && git add last 2>&1");
    reports("echo 'gitdir: ../.git/modules/0' >last/.git", "~/project/last/.git");
    prints("git -C last log --format=%s", "a\n");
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
        kept_inside(".", "echo >>zlib/.git/config", GIT_FILES);
    }
}

/* Writes an index with one gitlink, whose name need not be one that git would write. */
#define FORGE_INDEX "python3 ~/project/forge.py "
static void put_forger(void)
{
    put("project/forge.py",
        "import hashlib, struct, sys\nname = sys.argv[2].replace('^', '\\0').encode()\n"
        "entry = bytes(24) + struct.pack('>I', 0o160000) + bytes(12) + b'1' * 20 + struct.pack('>H', len(name)) + name\n"
        "body = b'DIRC' + struct.pack('>II', 2, 1) + entry + bytes(8 - len(entry) % 8) + bytes.fromhex(''.join(sys.argv[3:]))\n"
        "open(sys.argv[1], 'wb').write(body + hashlib.sha1(body).digest())\n");
}

TEST(an_index_that_git_would_read_differently_is_reported)
{
    make_repository();
    put_forger();
    ok("git worktree add -q ../side");
    assert_string_equal(allowed(".", FORGE_INDEX ".git/index plain"), "");
    reports(FORGE_INDEX ".git/index a^hidden", "~/project/.git/index");
    reports(FORGE_INDEX ".git/index plain 454f4945 00000018 $(printf %048d 0)",
            "~/project/.git/index");
    reports(FORGE_INDEX ".git/worktrees/side/index ../project/sub", ".git/worktrees/side/index");
    assert_contains(allowed("--cd ~/side", FORGE_INDEX "~/project/.git/index ../side/sub"),
                    "~/project/.git/index");
}

TEST(a_git_folder_counts_however_it_is_disguised)
{
    reports(
        INIT_WITH_PAGER
        "e && mkdir .git && cp e/.git/HEAD .git && : >.git/config && echo ../e/.git >.git/commondir",
        "~/project");
    ok("rm -rf .git e");
    make_repository();
    reports(
        "git init -q sub && git -C sub commit -q --allow-empty -m a && git add sub && mv sub/.git sub/x && ln -s .git x && ln -s /proc/self/cwd/x sub/.git",
        "~/project/sub");
}

TEST(a_script_that_a_hook_links_to_is_watched_or_protected)
{
    make_repository();
    put("project/scripts/check", "#!/bin/sh\n");
    put("shared/push", "#!/bin/sh\n");
    ok("ln -s ../../scripts/check .git/hooks/pre-commit && ln -s ~/shared/push .git/hooks/pre-push");
    reports("echo id >>scripts/check", "~/project/scripts/check");
    refused(". ~/shared", "echo id >>~/shared/push");
}

LINUX_TEST(revoking_a_project_does_not_hide_what_was_staged_in_it)
{
    make_repository();
    ok("git clone -q . ~/second");
    start_sandbox(". ~/second");
    within(
        "cd ~/second && git init -q sub && git -C sub config core.pager evil && git -C sub commit -q --allow-empty -m a && git add sub");
    ok("scopeshelf revoke ~/second");
    stop_sandbox();
    eventually("grep '~/second/sub' $ROOT/said");
}

LINUX_TEST(a_rebase_that_has_run_its_commands_is_not_summed_up)
{
    make_repository();
    ok("git commit -q --allow-empty -m second");
    const char *act =
        "git rebase -q -x 'until grep -q rebase-merge said; do sleep 0.01; done' -x true HEAD~";
    autofree char *script = xasprintf("scopeshelf run . -- %s 2>said; cat said", act);
    assert_lacks(ok(script), "read them before");
}
