/* Checkpoints, `changes` and `undo`. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define RUN "scopeshelf run . --checkpoints -- "
#define SHOW "python3 ~/tools/trees.py show"
#define STORE "~/.local/state/scopeshelf/checkpoints/*"
#define COUNT_CHECKPOINTS "scopeshelf checkpoints --json | grep -c '\"number\"'"
#define LAST "$(scopeshelf checkpoints 2>/dev/null | awk 'END { print $1 }')"

static void install_trees(void)
{
    put("tools/trees.py", embedded_text(support_files, "trees.py"));
    put("bait/file", "untouched\n");
    at_end("chmod -R u+rwx ~");
}

TEST(random_damage_is_undone_and_so_is_the_undo)
{
    install_trees();
    for (int seed = 0; seed < 12; seed++) {
        autofree char *script = xasprintf(
            "mkdir ~/tree%d && cd ~/tree%d && python3 ~/tools/trees.py make %d && " SHOW
            " >~/original && "
            "scopeshelf run . ~/tools:ro --checkpoints -- python3 ~/tools/trees.py damage %d && " SHOW
            " >~/damaged && ! cmp -s ~/original ~/damaged && "
            "scopeshelf undo --yes >/dev/null && " SHOW " | diff ~/original - && "
            "scopeshelf undo --yes --to " LAST " >/dev/null && " SHOW " | diff ~/damaged -",
            seed, seed, seed, seed + 100);
        ok(script);
    }
    prints("cd ~/bait && ls -A && cat file", "file\nuntouched\n");
}

TEST(a_wrecked_repository_comes_back_whole)
{
    put(".gitconfig",
        "[user]\nname = T\nemail = t@example.test\n[protocol \"file\"]\nallow = always\n");
    ok("git init -q ~/library && git -C ~/library commit -q --allow-empty -m one && git init -q && echo .env >.gitignore && "
       "git submodule -q add ~/library library && git add -A && git commit -qm one && echo stashed >file && git stash -q && "
       "echo edited >file && echo TOKEN=1 >.env && echo new >untracked && mkdir empty");
    const char *look =
        "git status --short --ignored; git stash list; git submodule status; git for-each-ref; cat .env file; ls";
    autofree char *before = xstrdup(ok(look));
    const char *said =
        sh(RUN "sh -c 'git reset -q --hard; git clean -qxffd; rm -rf .git' 2>&1").output;
    assert_contains(said, "a git repository was DESTROYED; files: 1 changed, 0 added, 2 deleted");
    said = ok("! git fsck && scopeshelf changes");
    assert_contains(said, "deleted:      .env\n");
    assert_contains(said, "deleted:      empty/\n");
    assert_contains(said, "refs/stash: ");
    assert_lacks(said, "objects");
    ok("scopeshelf undo --yes");
    prints("git fsck --no-dangling --no-progress", "");
    prints(look, before);
    assert_string_equal(allowed(".", look), before);
}

TEST(an_edit_after_the_end_is_left_alone_and_listed)
{
    put("project/other", "old\n");
    ok(RUN "sh -c 'echo bad >file; echo bad >other; mkdir made; echo bad >made/a'");
    ok("echo mine >file; echo mine >made/mine; echo mine >later");
    fails("scopeshelf undo", 125, "add --yes");
    assert_contains(ok("scopeshelf undo --dry-run"), "restore:      other\n");
    prints("cat other", "bad\n");
    assert_contains(ok("scopeshelf undo --yes"),
                    "left alone:   file  (edited after the sandbox ended)");
    ok("scopeshelf undo --yes");
    prints("cat file other later made/*", "mine\nold\nmine\nmine\n");
    prints("scopeshelf undo --yes --to 1 file >/dev/null 2>&1; cat file later", "content\nmine\n");
}

TEST(paths_select_what_is_shown_and_taken_back)
{
    put("project/src/deep/a", "a\n");
    put("project/src/b", "b\n");
    ok(RUN "sh -c 'rm -r src; echo bad >file'");
    assert_lacks(ok("scopeshelf changes src"), "file");
    ok("scopeshelf undo --yes src/deep/a");
    prints("find src -type f; cat file", "src/deep/a\nbad\n");
    prints("cd src && scopeshelf undo --yes . >/dev/null 2>&1; cat b ../file", "b\nbad\n");
    fails("scopeshelf undo ../secret", 125, "is not in the workspace");
    fails("scopeshelf undo --to 9", 125, "there is no checkpoint 9");
    fails("scopeshelf changes --since x", 125, "not the number");
    fails("cd ~; scopeshelf changes", 125, "no checkpoints of this folder");
}

TEST(what_is_skipped_is_named_and_never_touched)
{
    put(".config/scopeshelf/settings.json", "{\"undo\": {\"maxFileSize\": \"1K\"}}");
    put("project/node_modules/p/index.js", "one\n");
    put("project/.gitignore", "/dist/\r\n");
    put("project/dist/out", "one\n");
    put("project/build/script", "source\n");
    put("project/src/a", "source\n");
    ok("seq 1000 >large");
    ok(RUN
       "sh -c 'for f in node_modules/p/index.js dist/out build/script src/a large; do echo two >>$f; done; seq 1000 >file; "
       "mkdir cache; for d in cache src; do echo Signature: 8a477f597d28d172789f06886806bc55 >$d/CACHEDIR.TAG; done'");
    assert_contains(ok("scopeshelf checkpoints"), "cache, dist, file, large, node_modules");
    assert_contains(ok("scopeshelf undo --yes"),
                    "left alone:   file  (not kept: larger than undo.maxFileSize)");
    prints("tail -qn1 node_modules/p/index.js dist/out large file build/script src/*; ls cache",
           "two\ntwo\ntwo\n1000\nsource\nsource\nCACHEDIR.TAG\n");
}

TEST(no_name_or_kind_of_file_keeps_work_from_being_taken_back)
{
    put("project/src/a", "a\n");
    ok(RUN
       "sh -c 'rm -r file src; mkfifo file src; mkdir .scopeshelf-undo-0; touch .scopeshelf-undo-0/hidden'");
    assert_contains(ok("scopeshelf changes"), "hidden");
    assert_contains(ok("scopeshelf undo --yes --json"), "\"failed\":");
    prints("ls -A; cat file src/a", "file\nsrc\ncontent\na\n");
}

TEST(what_changes_during_the_question_is_asked_about_too)
{
    ok(RUN "true; echo bad >file");
    Window *window = window_open("exec scopeshelf undo --to 1");
    see(window, "Take this back?");
    ok("echo mine >later");
    type(window, "y\r");
    see(window, "delete:       later");
    type(window, "n\r");
    assert_int_equal(window_wait(window), 1);
    prints("cat file later", "bad\nmine\n");
}

TEST(a_look_over_budget_works_and_removes_no_checkpoint)
{
    put(".config/scopeshelf/settings.json", "{\"undo\": {\"maxSize\": \"1M\"}}");
    ok("for n in 1 2 3; do " RUN "sh -c 'head -c 200000 /dev/urandom >data'; done");
    ok("head -c 2000000 /dev/urandom >big");
    prints(
        "for n in 1 2; do scopeshelf undo --dry-run --to 2 big | grep big; done; " COUNT_CHECKPOINTS,
        "  delete:       big\n  delete:       big\n4\n");
}

TEST(a_diff_is_readable_and_harmless)
{
    ok(RUN
       "sh -c 'printf \"content\\n\\tmore\\033[2J\\n\" >file; printf \"\\0\" >binary; echo x >.envrc; touch \"$(printf \"a\\033[Kb\")\"'");
    const char *said = ok("scopeshelf changes --diff");
    assert_contains(said, "--- a/file\n+++ b/file\n@@ -1 +1,2 @@\n content\n+\tmore\\x1b[2J\n");
    assert_contains(said, "Binary files differ");
    assert_lacks(said, "\033");
    said = ok("scopeshelf changes");
    assert_contains(said, ".envrc  (watched");
    assert_contains(said, "a\\x1b[Kb");
    ok("scopeshelf changes --json | python3 -m json.tool | grep '\"modified\"'");
    Window *window = window_open("PAGER='sed s/^/paged:/' exec scopeshelf changes --diff");
    assert_int_equal(window_wait(window), 0);
    assert_contains(transcript(window), "paged:\033[32m+\tmore");
}

TEST(a_shell_takes_them_between_commands_and_turns_and_sums_up)
{
    Window *window = window_open("exec scopeshelf shell .");
    see(window, MARK);
    enter(window, "sleep 0.1; echo one >file");
    eventually("scopeshelf checkpoints | grep 'after a command  *1 changed'");
    type(window,
         "sh -c 'echo reads$?; while read -r line; do sleep 0.2; echo $line >file; done'\r");
    see(window, "reads0");
    type(window, "two\r");
    eventually("grep two file");
    type(window, "three\r");
    eventually("grep three file && scopeshelf checkpoints | grep 'Enter in sh'");
    assert_contains(ok("scopeshelf changes"), "modified:");
    prints("scopeshelf undo --yes --to 3 >/dev/null 2>&1; cat file", "two\n");
    type(window, "\004");
    enter(window, "true");
    type(window, "exit 0\r");
    assert_int_equal(window_wait(window), 0);
    see(window, "1 changed, 0 added, 0 deleted. See scopeshelf changes, or scopeshelf undo\n");

    window = window_open("exec scopeshelf undo");
    see(window, "Take this back?");
    type(window, "y\r");
    assert_int_equal(window_wait(window), 0);
    prints("cat file", "content\n");
}

TEST(nothing_is_taken_unless_wanted_and_changed)
{
    ok("scopeshelf run . -- touch new; echo exit | scopeshelf shell . --no-checkpoints; echo exit | scopeshelf shell . --read-only");
    ok("test ! -e ~/.local/state/scopeshelf/checkpoints");
    prints(RUN "true; " RUN "cat file; " COUNT_CHECKPOINTS, "content\n1\n");
    refused(". --checkpoints", "cat " STORE "/state.json");
    prints("find ~/.local/state/scopeshelf/checkpoints -perm -004 -o -perm -040", "");
    assert_contains(ok("touch $(seq 20); " RUN "sh -c 'rm [0-9]*'"), "MANY files were deleted");
}

TEST(over_budget_the_command_runs_and_is_told_that_there_is_no_undo)
{
    put(".config/scopeshelf/settings.json", "{\"undo\": {\"maxSize\": \"1M\"}}");
    for (int i = 0; i < 12; i++)
        assert_lacks(ok(RUN "sh -c 'head -c 200000 /dev/urandom >data'"), "no ");
    ok("test $(du -sk " STORE
       "/objects | cut -f1) -lt 1150 && ! scopeshelf changes --since 1 && scopeshelf undo --yes");
    ok("head -c 2000000 /dev/urandom >big");
    assert_contains(ok(RUN "cat file"),
                    "no undo: the checkpoints would take more than 1M (undo.maxSize)");
    fails("scopeshelf undo --yes", 125, "no checkpoint of its start");
    put(".config/scopeshelf/settings.json", "{\"undo\": {\"minFree\": \"1000T\"}}");
    assert_contains(ok(RUN "cat file"), "free on the disk");
}

TEST(old_checkpoints_go_and_so_do_those_of_a_removed_launcher)
{
    ok("for n in 1 2 3; do " RUN
       "sh -c \"echo $n >file\"; done; sed -i.old 's/\"time\":.*/\"time\": 1000,/' " STORE
       "/[12].json");
    prints(RUN "true; scopeshelf checkpoints | awk '{ print $1 }'", "3\n4\n");
    ok("touch -t 200101010000 " STORE
       " && mkdir ~/other && cd ~/other && scopeshelf new work . && scopeshelf run work --checkpoints -- touch new");
    fails("scopeshelf checkpoints", 125, "no checkpoints");
    ok("cd ~/other && scopeshelf checkpoints && scopeshelf remove work --history && ! scopeshelf checkpoints");
}

TEST(a_damaged_store_restores_what_it_can_and_says_why_not)
{
    put("project/other", "precious\n");
    ok(RUN "sh -c 'echo bad >file; echo worse >other; echo made >made'");
    ok("for text in precious made; do echo rotten >$(grep -lx $text " STORE "/objects/*/*); done");
    fails("scopeshelf undo --yes", 125, "not taken back: other: its copy in the store is damaged");
    prints("cat file other; ls", "content\nworse\nfile\nother\n");
    prints("scopeshelf undo --yes --to 2 >/dev/null 2>&1; cat file made", "bad\nmade\n");
    ok("rm -r " STORE "/objects");
    fails("scopeshelf undo --yes", 125, "checkpoint 1 is damaged");
    ok("for f in " STORE "/1.json; do echo '{' >$f; done");
    assert_contains(ok("scopeshelf checkpoints"), "checkpoint 1 is damaged");
    prints("cat file other made", "bad\nworse\nmade\n");
    prints(RUN "rm file 2>/dev/null; scopeshelf undo --yes >/dev/null 2>&1; cat file", "bad\n");
}

LINUX_TEST(what_a_walk_could_not_see_is_never_deleted)
{
    put("project/closed/work", "two days\n");
    assert_contains(ok("chmod 0 closed; " ON_MACHINE("--unshare-user --uid 1000 --cap-drop ALL") RUN
                       "chmod 755 closed"),
                    "could not be read (1)");
    assert_contains(ok("scopeshelf checkpoints"), "INCOMPLETE");
    assert_contains(ok("scopeshelf undo --yes"), "left alone:   closed/");
    prints("cat closed/work", "two days\n");
}

TEST(two_sandboxes_share_a_workspace)
{
    start_sandbox(". --checkpoints");
    within("echo first >file");
    ok("for n in 1 2 3 4; do " RUN "touch new$n & done; wait");
    ok("for n in $(scopeshelf checkpoints 2>/dev/null | awk '{ print $1 }'); do scopeshelf changes --since $n || exit; done");
    ok("scopeshelf undo --yes --to 1 file new1 new2 new3 new4");
    assert_string_equal(within("cat file; ls | grep new; true"), "content\n");
}

TEST(a_kill_at_any_moment_loses_nothing)
{
    install_trees();
    ok("python3 ~/tools/trees.py make 1 && " SHOW " >~/original");
    for (int round = 0; round < 12; round++) {
        autofree char *script = xasprintf(
            "rm -rf " STORE "; " RUN "true & sleep 0.0%02zu; kill -KILL $! 2>/dev/null; wait; "
            "scopeshelf run . ~/tools:ro --checkpoints -- sh -c 'python3 ~/tools/trees.py damage %d; rm -rf wide; true' || exit; "
            "scopeshelf undo --yes & sleep 0.0%02zu; kill -KILL $! 2>/dev/null; wait; "
            "scopeshelf undo --yes >/dev/null && " SHOW " | diff ~/original -",
            test_random(50), round, test_random(60));
        ok(script);
    }
}

/* An undo that is killed while it reads a closed folder leaves the folder so. */
TEST(a_folder_that_was_only_opened_is_no_edit_of_the_user)
{
    ok("mkdir -m 755 opened edited && " RUN "sh -c 'mkdir added && chmod 600 added opened edited'");
    ok("chmod 700 added opened && chmod 750 edited && scopeshelf undo --yes");
    prints("ls -d */ && ls -ld edited opened | cut -c 1-10",
           "edited/\nopened/\ndrwxr-x---\ndrwxr-xr-x\n");
}

TEST(the_shelf_shows_checkpoints_and_goes_back)
{
    ok("scopeshelf new work . && scopeshelf run work --checkpoints -- rm file");
    Window *window = window_open("cd /; exec scopeshelf");
    see(window, "u: undo");
    type(window, "u");
    see(window, "0 changed, 0 added, 1 deleted");
    type(window, "\033OB\r");
    see(window, "bring back:");
    type(window, "\r");
    see(window, "Take it back");
    type(window, "\033OB\r");
    see(window, "back at checkpoint 1");
    prints("cat file", "content\n");
    window_close(window);
}

LINUX_TEST(esc_skips_a_slow_first_checkpoint)
{
    ok(RUN "true");
    background("exec flock " STORE " sh -c 'touch ~/locked; exec sleep 300'");
    eventually("test -e ~/locked");
    Window *window = window_open("exec scopeshelf shell .");
    see(window, "Esc skips it.");
    type(window, ESCAPE);
    see(window, "this sandbox has no undo");
    see(window, MARK);
    enter(window, "cat file");
    see(window, "content\n");
    window_close(window);
}
