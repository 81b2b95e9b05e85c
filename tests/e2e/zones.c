/* What the kernel does in each zone. */
#include <unistd.h>

#include "tests/support/world.h"

TEST(the_workspace_is_writable)
{
    allowed(
        ".",
        "mkdir a b && echo new >a/x && python3 -c 'import os; os.rename(\"a/x\", \"b/x\")' && ln b/x a/y");
    prints("cat b/x", "new\n");
}

TEST(home_and_its_neighbours_are_invisible)
{
    refused(".", "cat ~/secret");
    refused(".", "ls ~");
    refused(".", "cat ~/../neighbour/diary");
    allowed(".", "cd ~ && cd project");
}

LINUX_TEST(proc_is_no_way_into_home)
{
    refused(".", "cat /proc/self/root$HOME/secret");
}

TEST(a_write_to_hidden_home_fails_instead_of_vanishing)
{
    ok("mkdir -p ~/a/b/project");
    refused(".", "touch ~/new");
    refused(".", "mkdir -p ~/.tool/cache");
    refused(".", "mkdir -p ~/.local/other");
    refused("~/a/b/project", "touch ~/a/b/new");
    /* BSD's chmod skips a change that changes nothing. */
    refused(".", "chmod g+w ~ || exit; chmod g-w ~; true");
}

LINUX_TEST(the_system_is_read_only)
{
    ok("mkdir $ROOT/opt; echo tool >$ROOT/opt/tool");
#define WITH_OPT ON_MACHINE("--bind $ROOT/opt /opt")
    ok(WITH_OPT "touch /opt/new");
    prints(WITH_OPT "scopeshelf run . -- cat /opt/tool", "tool\n");
    fails(WITH_OPT "scopeshelf run . -- touch /opt/new", 1, "Read-only file system");
}

TEST(the_longest_path_decides)
{
    put("project/a/vendor/lib", "lib\n");
    put("project/a/vendor/out/x", "");
    const char *start = ". ./a/vendor:ro ./a/vendor/out";
    allowed(start, "cat a/vendor/lib && touch a/vendor/out/y a/z");
    refused(start, "touch a/vendor/lib");
    refused(start, "mv a b && mv b a");
}

TEST(a_block_holds_inside_a_grant)
{
    put("project/.env", "token\n");
    put("project/deep/er/keys/key", "key\n");
    const char *start = ". --block .env --block deep/er/keys";
    const char *const acts[] = {
        "grep token .env",
        "chmod u+w .env",
        "echo more >>.env",
        "ln -f .env copy",
        "ln -sf .env link && grep token link",
        "mv .env moved && mv moved .env",
        "cat deep/er/keys/key",
        "ls deep/er/keys | grep key",
        "touch deep/er/keys/new",
        "mv deep moved && mv moved deep",
        "mv deep/er moved && mv moved deep/er",
    };
    for (size_t i = 0; i < COUNT(acts); i++)
        refused(start, acts[i]);
    allowed(start, "touch deep/er/beside");
}

TEST(a_blocked_link_stays_where_it_is)
{
    put("project/data/key", "key\n");
    ok("ln -s data keys");
    refused(". --block keys", "cat data/key");
    refused(". --block keys", "rm keys && ln -s data keys");
}

LINUX_TEST(a_block_that_cannot_be_placed_is_not_dropped_silently)
{
    assert_contains(ok("scopeshelf shell . --block .env"),
                    "Missing; blocked once it appears: ~/project/.env");
    ok("test ! -e .env");
}

TEST(a_block_in_an_unreadable_folder_holds)
{
    put("project/conf/key", "key\n");
    allowed(". --block conf/key", "chmod 0 conf");
    assert_lacks(
        sh("scopeshelf run . --block conf/key -- sh -c 'chmod 700 conf; cat conf/key'").output,
        "key\n");
}

TEST(secrets_and_own_files_stay_blocked_inside_a_grant)
{
    put(".config/gcloud/token", "token\n");
    put(".config/tool/settings", "settings\n");
    allowed(". ~/.config", "cat ~/.config/tool/settings");
    refused(". ~/.config", "cat ~/.config/gcloud/token");
    fails("scopeshelf run . ~/.config -- mkdir -p ~/.config/scopeshelf/launchers", 1,
          SAYS_READ_ONLY);
    refused(". ~/.local", "cat ~/.local/state/scopeshelf/writable.jsonl");
    refused(". ~/.local", "mv ~/.local/state ~/.local/x && mv ~/.local/x ~/.local/state");
}

TEST(the_program_itself_never_opens)
{
    refused(". $ROOT/bin",
            "cp -p $ROOT/bin/scopeshelf $ROOT/bin/new && mv $ROOT/bin/new $ROOT/bin/scopeshelf");
    ok("mkdir -p ~/.local/bin; ln -s $ROOT/bin/scopeshelf ~/.local/bin");
    refused(". ~/.local/bin", "ln -sfn $ROOT/bin/scopeshelf ~/.local/bin/scopeshelf");
    refused(". $ROOT/bin/scopeshelf",
            "chmod g+w $ROOT/bin/scopeshelf || exit; chmod g-w $ROOT/bin/scopeshelf; true");
}

LINUX_TEST(the_session_folder_is_mounted_read_only)
{
    fails("scopeshelf run . -- chmod u+w /run/scopeshelf/scope.json", 1, "Read-only");
}

TEST(single_files_can_be_granted)
{
    put("notes/todo", "one\n");
    put("notes/other", "other\n");
    allowed(". ~/notes/todo ~/secret:ro", "echo two >>~/notes/todo && cat ~/secret");
    prints("cat ~/notes/todo", "one\ntwo\n");
    refused(". ~/notes/todo", "cat ~/notes/other");
    refused(". ~/secret:ro", "echo more >>~/secret");
}

TEST(links_made_inside_gain_nothing_now_or_later)
{
    put("private/letter", "letter\n");
    refused(".", "ln -sf ~/secret link && cat link");
    refused(".", "ln -f ~/secret hard");
    allowed(".", "ln -s ~/private docs");
    fails("scopeshelf run . ./docs:ro -- true", 125, "which a sandbox can write");
    fails("cd docs && scopeshelf run . -- true", 125, "name ~/private itself");
    fails(
        "mv ~/project ~/moved; cd ~/moved/docs; scopeshelf run . -- true; s=$?; mv ~/moved ~/project; exit $s",
        125, "name ~/private itself");
    ok("mkdir real; ln -s real inner; ln -s private ~/by-hand");
    allowed("./inner ~/by-hand:ro", "cat ~/by-hand/letter");
}

TEST(a_read_only_grant_through_a_link_holds)
{
    ok("mkdir -p ~/other/sub real; ln -s ~/other/sub far; ln -s real near");
    refused(". ~/other ./far:ro", "touch far/new");
    refused(". ./near:ro", "rm near && ln -s real near");
}

TEST(a_writable_grant_cannot_be_steered_into_a_read_only_one)
{
    put("project/vendor/lib/code", "");
    allowed(". ./vendor:ro", "ln -s vendor/lib out");
    fails("scopeshelf run . ./vendor:ro ./out -- touch vendor/lib/code", 125,
          "which a sandbox can write");
    allowed(". ./out", "touch out/code");
}

TEST(planted_links_do_not_spoil_the_next_start)
{
    allowed(".", "mkdir bin; ln -s /proc/self/root/usr/bin/env bin/tool");
    ok("PATH=$PWD/bin:$PATH scopeshelf run . -- true");
    allowed(".", "ln -s . .env");
    fails("scopeshelf run . --block .env -- true", 125, "project/.env leads");
}

TEST(moving_the_xdg_folders_unblocks_nothing)
{
    put(".config/gcloud/token", "token\n");
    fails("XDG_CONFIG_HOME=~/elsewhere scopeshelf run ~/.config -- cat gcloud/token", 1,
          SAYS_HIDDEN);
    fails("XDG_CONFIG_HOME=~/elsewhere scopeshelf run ~/.config -- mkdir -p scopeshelf/launchers",
          1, SAYS_READ_ONLY);
}

TEST(a_grant_swapped_for_a_link_is_never_mounted)
{
    put("private/letter", "");
    ok("mkdir docs; ln -s ~/private swap");
#define SWAP                                                                                       \
    BY_SYSTEM("renameat2(-100, b\"docs\", -100, b\"swap\", 2)",                                    \
              "renamex_np(b\"docs\", b\"swap\", 2)")
    background("exec python3 -c 'import ctypes\nlibc = ctypes.CDLL(None)\n"
               "while True: libc." SWAP "'");
    eventually("cat docs/letter");
    ok("for i in $(seq 150); do scopeshelf run . ./docs:ro -- find . ~/private/letter -name letter; done 2>/dev/null |"
       "{ ! grep letter; }");
}

TEST(temp_and_runtime_folders_are_private)
{
    ok("echo shared >$ROOT/shared");
    refused(".", "cat $ROOT/shared");
    prints("scopeshelf run . -- sh -c 'cd $XDG_RUNTIME_DIR && touch new && ls -ld . | cut -c 1-10'",
           "drwx------\n");
}

LINUX_TEST(the_shared_temp_folders_are_replaced)
{
    allowed(
        ".",
        "for d in /tmp /var/tmp /dev/shm $TMPDIR $XDG_RUNTIME_DIR; do touch $d/${ROOT##*/}.x || exit; done");
    ok("for d in /tmp /var/tmp /dev/shm; do test ! -e $d/${ROOT##*/}.x || exit; done");
    prints("scopeshelf run . -- ls -A /var/tmp", "");
}

TEST(the_cache_is_the_workspaces_own_and_persists)
{
    allowed(".", "echo kept >$XDG_CACHE_HOME/entry");
    assert_string_equal(allowed(".", "cat $XDG_CACHE_HOME/entry"), "kept\n");
    ok("mkdir ~/other");
    refused("~/other ~/.cache", "cat ~/.cache/scopeshelf/workspaces/project-*/entry");
}

LINUX_TEST(root_cannot_read_the_password_hashes)
{
    if (access("/etc/shadow", R_OK) != 0)
        skip();
    refused(".", "head -c 0 /etc/shadow");
}
