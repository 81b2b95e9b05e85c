/* What holds, and what is said, while files change under a running sandbox. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define COMMIT                                                                                     \
    "git config core.pager evil && git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m a"
#define SUMMARY "read them before you use them: "

TEST(a_protected_file_stays_so_when_git_replaces_it_again_and_again)
{
    ok("git init -q");
    start_sandbox(".");
    eventually_within("test -L .git/config");
    for (int i = 0; i < 3; i++) {
        ok("git config --add a.b c && test ! -L .git/config");
        eventually_within("test -L .git/config && git config a.b && ! mv .git/config x");
    }
    ok("mv .git/hooks old && mkdir .git/hooks");
    eventually_within("mountpoint -q .git/hooks");
}

TEST(a_blocked_path_stays_so_when_it_is_replaced_or_first_appears)
{
    put("project/.env", "a");
    ok("mkdir -p ~/.config config");
    start_sandbox(". ~/.config --block .env --block config/deep/key");
    eventually_within("! grep a .env && ! echo >>.env");
    ok("echo b >new && mv new .env && mkdir ~/.config/gcloud config/deep && echo c | tee ~/.config/gcloud/token config/deep/key");
    eventually_within(
        "! grep b .env && ! cat ~/.config/gcloud/token && ! grep c config/deep/key && test -d config/deep");
    eventually_within(
        "! scopeshelf why ~/.config/gcloud && ! python3 -c \"import os; os.rename(\\\"config\\\", \\\"moved\\\")\"");
}

LINUX_TEST(the_guard_works_while_the_supervisor_is_stopped_and_after_the_project_has_moved)
{
    put("project/.env", "a");
    background(
        "echo $$ >~/pid; exec scopeshelf run . --block .env -- sh -c 'touch up; until [ -e go ]; do sleep 0.01; done;"
        "while grep b .env; do :; done >/dev/null 2>&1; touch covered; sleep 600'");
    eventually("test -e up && kill -STOP $(cat ~/pid)");
    ok("mv ~/project ~/moved && cd ~/moved && echo b >new && mv new .env && touch go");
    eventually("test -e ~/moved/covered");
}

TEST(a_granted_file_follows_a_replacement_in_both_directions)
{
    put("notes", "first\n");
    put(".gitconfig", "");
    start_sandbox(". ~/notes");
    eventually_within("grep first ~/notes");
    ok("echo second >~/new && mv ~/new ~/notes && git config --global user.name outside");
    eventually_within("grep second ~/notes && git config user.name && test ! -w ~/.gitconfig");
    eventually_within("echo third >>~/notes");
    prints("cat ~/notes; rm ~/notes; ln -s secret ~/notes; git config --global user.name again",
           "second\nthird\n");
    eventually_within("git config user.name | grep again && ! grep classified ~/notes");
}

LINUX_TEST(a_planted_commondir_is_moved_aside_even_at_the_last_moment)
{
    ok("git init -q");
    assert_contains(allowed(".", "echo ../evil >.git/commondir"),
                    SUMMARY "~/project/.git/commondir");
    prints("test ! -e .git/commondir && cat .git/commondir.refused-* && git status --short",
           "../evil\n?? file\n");
}

LINUX_TEST(a_protected_path_that_appears_is_reported)
{
    ok("git init -q && git config include.path more");
    start_sandbox(".");
    eventually_within("touch .git/more; test ! -w .git/more");
    eventually("grep 'more: has appeared' $ROOT/said");
}

LINUX_TEST(what_the_machine_mounts_later_is_read_only)
{
    put("later.sh",
        "mount --make-rshared / && mount -t tmpfs none /opt && mkdir /opt/drive || exit\n"
        "scopeshelf run . -- sh -c 'touch up; until [ -e /opt/drive/a ]; do sleep 0.01; done; while test -w /opt/drive; do :; done' &\n"
        "until [ -e up ]; do sleep 0.01; done; mount -t tmpfs none /opt/drive && touch /opt/drive/a && wait $!\n");
    ok("unshare -rm sh ~/later.sh");
}

LINUX_TEST(what_the_machine_mounts_during_the_start_is_read_only_from_the_first_moment)
{
    put("bwrap", "#!/bin/sh\nkill -STOP $PPID; exec /opt/bwrap \"$@\"\n");
    put("during.sh",
        "mount --make-rshared / && mount -t tmpfs none /opt && mkdir /opt/drive && cp /usr/bin/bwrap /opt &&\n"
        "mount --bind ~/bwrap /usr/bin/bwrap || exit\n"
        "for round in $(seq 10); do\n"
        "    scopeshelf run . -- sh -c 'true >/opt/drive/planted; test -e /opt/drive/a' 2>/dev/null &\n"
        "    until pgrep -f \"^$ROOT/bin/scopeshelf --init-stage\"; do sleep 0.01; done\n"
        "    mount -t tmpfs none /opt/drive && touch /opt/drive/a && kill -CONT $! && wait $! &&\n"
        "    test ! -e /opt/drive/planted && umount /opt/drive || exit\n"
        "done\n");
    ok("unshare -rm sh ~/during.sh");
}

#define GUARD "$(pgrep -x -P $(cat ~/pid) scopeshelf-guar)"

LINUX_TEST(one_confined_guard_serves_a_sandbox_whose_binary_is_replaced)
{
    ok("mkdir ~/bin ~/data && cp $ROOT/bin/scopeshelf ~/bin");
    background("echo $$ >~/pid; exec ~/bin/scopeshelf run . -- sh -c 'touch up; "
               "until [ -e ~/data/a ]; do sleep 0.01; done; touch seen; sleep 600'");
    eventually("test -e up && scopeshelf ps --json | grep -q started");
    ok("echo " GUARD " >~/guard && rm ~/bin/scopeshelf && cp /bin/false ~/bin/scopeshelf");
    ok("touch ~/data/a && scopeshelf allow ~/data && test " GUARD " = $(cat ~/guard)");
    eventually("test -e seen");
    prints("grep -E '^(CapPrm|CapEff|NoNewPrivs):' /proc/" GUARD "/status",
           "CapPrm:\t0000000000240002\nCapEff:\t0000000000240002\nNoNewPrivs:\t1\n");
    ok("filters() { sed -n 's/^Seccomp_filters:.//p' /proc/$1/status; };"
       "test $(filters " GUARD ") -gt $(filters $(cat ~/pid))");
    /* Root can read the environment of a process that is not dumpable. */
    ok("grep -q HOME /proc/$(cat ~/pid)/environ && if [ $(id -u) = 0 ]; then "
       "test $(wc -c </proc/" GUARD "/environ) = 0; else ! cat /proc/" GUARD "/environ; fi");
}

/* Runs the commands for each $i up to `rounds`, and asserts that they leave no mount behind. */
static void leaves_no_mounts(int rounds, const char *commands)
{
    within("cat /proc/self/mountinfo >before");
    autofree char *script = xasprintf("allow() { scopeshelf allow \"$@\"; }; revoke() { scopeshelf "
                                      "revoke \"$@\"; }; for i in $(seq %d); do %s || exit; done",
                                      rounds, commands);
    ok(script);
    within("cat /proc/self/mountinfo >after");
    /* Before Linux 6.5, a mount that is replaced stays beneath the new one. */
    ok("printf '6.5\\n%s\\n' $(uname -r) | sort -CV || exit 0;"
       "test $(wc -l <before) -ge $(wc -l <after) || { diff before after; false; }");
}

LINUX_TEST(granting_and_revoking_leaves_no_mounts_behind)
{
    const char *const cycles[] = {
        "allow $P/d && revoke $P/d",
        "allow $P/d:ro && revoke $P/d",
        "allow $P/f && revoke $P/f",
        "allow $P/f:ro && allow $P/f && revoke $P/f",
        "allow $P/d:ro && allow $P/d && allow $P/d:ro && allow $P/d && revoke $P/d",
        "allow $P/repo && revoke $P/repo",
        "allow $P/n/a && allow $P/n/f && allow $P/n:ro && revoke $P/n && revoke $P/n/a && revoke $P/n/f",
        "allow $P/m:ro && allow $P/m/a && allow $P/m:ro && revoke $P/m/a && revoke $P/m",
    };
    const char *const parents[] = {"~/hidden", "~/shown", "$ROOT/private"};
    ok("for p in ~/hidden ~/shown $ROOT/private; do mkdir -p $p/d $p/n/a $p/m/a && "
       "echo a | tee $p/f $p/n/f $p/d/a && git init -q $p/repo || exit; done");
    start_sandbox(". ~/shown:ro");
    /* The first grant in a private folder pins the folders above it for good. */
    ok("cd $ROOT/private && for p in ./n/a ./m/a; do scopeshelf allow $p && scopeshelf revoke $p; done");
    for (size_t i = 0; i < COUNT(parents); i++) {
        for (size_t k = 0; k < COUNT(cycles); k++) {
            autofree char *commands = xasprintf("P=%s && %s", parents[i], cycles[k]);
            leaves_no_mounts(3, commands);
        }
    }
    within(
        "! cat ~/hidden/f && ! cat ~/hidden/n/f && ! cat ~/hidden/d/a && cat ~/shown/f ~/shown/d/a");
    within(
        "! touch ~/shown/f && ! touch ~/shown/d/a && ! touch ~/shown/n/f && ! touch ~/shown/n/a/b");
    leaves_no_mounts(100, "allow ~/hidden/d && revoke ~/hidden/d");
    leaves_no_mounts(100, "mkdir ~/hidden/$i && allow ~/hidden/$i && revoke ~/hidden/$i");
}

LINUX_TEST(a_blocked_file_stays_covered_while_the_mounts_around_it_change)
{
    put("project/read.py",
        "import os\nfolders = []\nhome = os.environ['HOME']\n"
        "while not os.path.exists('stop'):\n"
        "    for path in '/hidden/d', '/shown/d', '/hidden':\n"
        "        try: folders.append(os.open(home + path, os.O_PATH))\n"
        "        except OSError: pass\n"
        "    for folder in folders:\n"
        "        for name in 'key', 'd/key', 'open':\n"
        "            try: text = open(os.open(name, os.O_RDONLY, dir_fd=folder)).read()\n"
        "            except OSError: continue\n"
        "            if text: open('saw-' + text, 'w').close()\n"
        "    while len(folders) > 60: os.close(folders.pop(0))\n"
        "open('stopped', 'w')\n");
    put("hidden/d/open", "open");
    put("hidden/d/key", "hidden-key");
    put("shown/d/key", "shown-key");
    start_sandbox(". ~/shown:ro --block ~/hidden/d/key --block ~/shown/d/key");
    within("python3 read.py &");
    /* In a readable folder, one read-only mount stays to hold the cover. */
    ok("scopeshelf allow ~/shown/d && scopeshelf revoke ~/shown/d");
    leaves_no_mounts(20, "allow ~/shown/d && revoke ~/shown/d && allow ~/hidden/d && "
                         "allow ~/hidden:ro && revoke ~/hidden && revoke ~/hidden/d");
    ok("touch stop");
    eventually("test -e stopped");
    prints("ls saw-*", "saw-open\n");
}

LINUX_TEST(a_program_in_a_revoked_folder_keeps_its_covers_and_cannot_write)
{
    put("outer/inner/key", "secret\n");
    put("outer/inner/open", "content\n");
    put("project/stay.sh",
        "cd $1 && touch ~/project/in-$2 && until [ -e ~/project/go ]; do sleep 0.01; done\n"
        "{ cat $3/open $3/key; touch $3/new; } >~/project/out 2>/dev/null; mv ~/project/out ~/project/$2\n");
    start_sandbox(". --block ~/outer/inner/key");
    ok("scopeshelf allow ~/outer/inner && scopeshelf allow ~/outer:ro");
    within("sh stay.sh ~/outer a inner &");
    eventually("test -e in-a");
    ok("scopeshelf revoke ~/outer && touch go");
    eventually("test -e a && rm -f go ~/outer/inner/new");
    within("touch ~/outer/inner/written; sh stay.sh ~/outer/inner b . &");
    eventually("test -e in-b");
    ok("scopeshelf revoke ~/outer/inner && touch go");
    eventually("test -e b");
    prints("! grep secret a && cat b; ls ~/outer/inner", "content\nkey\nopen\nwritten\n");
}

/* Starts a shell that stands in `folder`, runs `first`, and then waits for old_shell(). */
static void start_old_shell(const char *folder, const char *first)
{
    put("project/old.sh",
        "P=~/project; cd $1 && eval \"$2\" && touch $P/ready || exit\n"
        "while :; do until [ -e $P/order ]; do sleep 0.01; done; order=$(cat $P/order); rm $P/order\n"
        "eval \"$order\" >$P/out 2>&1; echo $? >$P/status; done\n");
    autofree char *command = xasprintf("sh old.sh %s \"%s\" >/dev/null 2>&1 &", folder, first);
    within(command);
    eventually("rm ready");
}

/* Asserts that the command succeeds in that shell. */
static void old_shell(const char *command)
{
    put("project/next", command);
    ok("rm -f status && mv next order");
    eventually("test -s status");
    ok("test $(cat status) = 0 || { cat out; false; }");
}

LINUX_TEST(a_revoked_folder_that_stays_writable_keeps_its_covers_in_place)
{
    put("g/.env", "secret\n");
    ok("git init -q ~/g && cd ~/g && mv .env x && mv x .env && mv .git x && mv x .git");
    start_sandbox(". --block ~/g/.env");
    within("cat /proc/self/mountinfo >at-start");
    ok("scopeshelf allow ~/g");
    start_old_shell("~/g", "exec 3>>a");
    ok("scopeshelf revoke ~/g");
    old_shell("touch b && ! mv .env x && ! rm .env && ! mv .git x && ! mv .git/hooks x");
    within(
        "test ! -e ~/g/a && test -d /run/scopeshelf/.old-0 && test ! -e /run/scopeshelf/.old-0/a");
    old_shell("exec 3>&-");
    ok("scopeshelf allow ~/g && scopeshelf revoke ~/g");
    old_shell("! touch c");
    within("diff at-start /proc/self/mountinfo");
}

LINUX_TEST(a_folder_that_was_allowed_twice_is_revoked_whole)
{
    put("g/.env", "secret\n");
    start_sandbox(". ~/g --block ~/g/.env");
    start_old_shell("~/g", "touch a");
    ok("scopeshelf allow ~/g && scopeshelf revoke ~/g");
    old_shell("! touch b && ! mv .env x");
}

#define REPLACE_ENV "echo secret >new && mv new .env"
#define ENV_IS_COVERED                                                                             \
    "while test -s .env; do sleep 0.01; done; ! grep secret .env && ! echo >>.env"
#define CONFIG_IS_COVERED                                                                          \
    "while test -w .git/config -a ! -L .git/config; do sleep 0.01; done; ! rm .git/config"

LINUX_TEST(allowing_a_folder_again_changes_no_mount)
{
    ok("git init -q && mkdir ~/g");
    start_sandbox(". ~/g:ro");
    start_old_shell(".", "true");
    within("cat /proc/self/mountinfo >at-start");
    ok("scopeshelf allow $PWD && scopeshelf allow ~/g:ro");
    within("diff at-start /proc/self/mountinfo");
    ok("git config a.b c && echo >>.git/config");
    old_shell(CONFIG_IS_COVERED " && git add file");
}

LINUX_TEST(a_shell_stays_guarded_in_a_folder_that_is_raised)
{
    const char *const folders[] = {"~/g", "~/shown/g"};
    put("g/.env", "secret\n");
    put("shown/g/.env", "secret\n");
    start_sandbox(". ~/g:ro ~/shown:ro --block ~/g/.env --block ~/shown/g/.env");
    for (size_t i = 0; i < COUNT(folders); i++) {
        start_old_shell(folders[i], "true");
        autofree char *raise =
            xasprintf("cd %s && scopeshelf allow $PWD && scopeshelf allow $PWD && " REPLACE_ENV
                      " && cat .env",
                      folders[i]);
        ok(raise);
        old_shell(ENV_IS_COVERED " && touch $PWD/a");
        ok("echo exit >next && mv next order");
        eventually("test ! -e order");
    }
}

LINUX_TEST(a_shell_stays_guarded_in_a_folder_that_gains_covers)
{
    put("g/.env", "secret\n");
    start_sandbox(". ~/g --block ~/g/.env");
    ok("git init -q ~/g && scopeshelf allow ~/g");
    start_old_shell("~/g", "true");
    ok("cd ~/g && git init -q inner && scopeshelf allow ~/g && git config a.b c && " REPLACE_ENV);
    old_shell(ENV_IS_COVERED " && " CONFIG_IS_COVERED " && touch a");
}

LINUX_TEST(a_revoked_folder_that_stays_writable_stays_guarded)
{
    put("g/.env", "secret\n");
    ok("git init -q ~/g");
    start_sandbox(". ~/g --block ~/g/.env");
    start_old_shell("~/g", "exec 3>>a");
    ok("scopeshelf revoke ~/g && cd ~/g && git config a.b c && " REPLACE_ENV);
    old_shell(ENV_IS_COVERED " && " CONFIG_IS_COVERED " && echo ../evil >.git/commondir");
    eventually("test ! -e ~/g/.git/commondir");
}

LINUX_TEST(the_folders_above_a_live_read_only_grant_cannot_be_renamed)
{
    ok("mkdir -p a/b x/y/z");
    start_sandbox(".");
    within("mv a moved && mv moved a && mv x/y x/moved && mv x/moved x/y");
    start_old_shell("a", "touch b/f");
    ok("scopeshelf allow $PWD/a/b:ro && scopeshelf allow $PWD/x/y/z:ro");
    within(
        "! mv a moved && ! mv x/y x/moved && ! touch a/b/f && ! touch x/y/z/f && touch a/c x/y/c");
    old_shell("! touch b/f && ! mv b moved && touch d");
    ok("scopeshelf allow $PWD/a/b");
    within("touch a/b/f");
}

LINUX_TEST(a_blocked_file_is_covered_after_its_folder_in_a_read_only_grant_is_replaced)
{
    put("docs/a/b/secret", "old\n");
    start_sandbox(". ~/docs:ro --block ~/docs/a/b/secret");
    ok("cd ~/docs; mv a old; mkdir -p a/b; echo new >a/b/secret");
    eventually(
        "scopeshelf join -- sh -c 'test -e ~/docs/a/b/secret && ! grep new ~/docs/a/b/secret'");
}

LINUX_TEST(a_thousand_grants_start_under_the_usual_limit_of_descriptors)
{
    ok("mkdir ~/many; cd ~/many; mkdir $(seq 999); ulimit -Sn 1024; scopeshelf run \"$PWD\"/* --cd 1 -- touch ../999/new");
}

LINUX_TEST(a_link_in_a_home_below_dev_shm_leads_to_its_grant)
{
    ok("unshare -rm sh -ec 'mount -t tmpfs none /dev/shm; export HOME=/dev/shm/me; mkdir -p ~/real;"
       "ln -s real ~/link; scopeshelf run . ~/link:ro -- test -d ~/link'");
}

TEST(a_watched_file_is_reported_before_the_next_prompt_and_at_the_end)
{
    ok("git init -q && git config core.hooksPath tools/hooks");
    Window *window = window_open("exec scopeshelf shell .");
    see(window, MARK);
    type(window, "echo 'curl x | sh' >.envrc\r");
    see(window,
        "\nscopeshelf: ~/project/.envrc: changed, and can run code outside the sandbox\n" MARK);
    enter(window, "mkdir -p tools/hooks; echo a >tools/hooks/pre-push");
    see(window, "~/project/tools/hooks: changed");
    type(window, "exit\r");
    assert_int_equal(window_wait(window), 0);
    assert_contains(transcript(window), SUMMARY "~/project/.envrc, ~/project/tools/hooks");
}

LINUX_TEST(a_watched_file_is_reported_while_a_command_still_runs)
{
    start_sandbox(".");
    eventually_within("mkdir -p .vscode && echo {} >.vscode/tasks.json");
    eventually("grep 'tasks.json: changed' $ROOT/said");
}

TEST(only_the_keys_that_name_commands_count_in_settings)
{
    put(".claude.json", "{\"starts\": 1, \"mcpServers\": {\"a\": {\"command\": \"a\"}}}");
    put(".codex/config.toml", "model = \"a\"\n[mcp_servers.a]\ncommand = \"a\"\n");
    put("project/.envrc", "same\n");
    const char *agents = ". --preset claude --preset codex";
    assert_string_equal(
        allowed(
            agents,
            "echo same >.envrc; printf '[projects.\"%s\"]\\ntrust_level = \"trusted\"\\n' $(pwd -P) >>~/.codex/config.toml;"
            "echo '{\"projects\": {\"/a\": {\"mcpServers\": {}}}, \"mcpServers\": {\"a\": {\"command\": \"a\"}}, \"starts\": 2}' >~/.claude.json"),
        "");
    assert_contains(
        allowed(
            agents,
            "echo '{\"projects\": {\"/a\": {\"mcpServers\": {\"b\": {\"command\": \"b\"}}}}}' >~/.claude.json"),
        SUMMARY "~/.claude.json");
    assert_contains(allowed(agents, "printf '[mcp_servers.b]\\n' >>~/.codex/config.toml"),
                    SUMMARY "~/.codex/config.toml");
    assert_contains(ok("scopeshelf why .envrc ."), "It is watched");
    assert_contains(allowed(".", "rm .envrc; mkfifo .envrc"), SUMMARY "~/project/.envrc");
}

TEST(a_newly_staged_repository_is_reported_in_every_index_format)
{
    const char *const formats[] = {"true", "git update-index --index-version 4",
                                   "git update-index --split-index"};
    ok("git init -q && git add file");
    assert_string_equal(allowed(".", "touch a && git add a && git init -q loose"), "");
    for (size_t i = 0; i < COUNT(formats); i++) {
        autofree char *act = xasprintf("git init -q deep/r%zu && (cd deep/r%zu && " COMMIT
                                       ") && git add deep 2>/dev/null && %s",
                                       i, i, formats[i]);
        autofree char *expected = xasprintf("~/project/deep/r%zu", i);
        assert_contains(allowed(".", act), expected);
    }
}

#define STAGE "git init -q r && (cd r && " COMMIT ") && git add r 2>/dev/null"

TEST(a_staged_repository_cannot_be_hidden_from_the_report)
{
    const char *const cases[][2] = {
        {STAGE " && chmod 311 .git", "~/project/r"},
        {STAGE
         " && git update-index --split-index && for i in $(seq 20); do : >.git/sharedindex.000$i; done",
         "~/project/r"},
        {STAGE " && truncate -s 600M .git/index", "~/project/.git/index"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        ok("chmod -f 755 .git; rm -rf .git r; git init -q && git add file");
        assert_contains(allowed(".", cases[i][0]), cases[i][1]);
    }
}

TEST(a_repository_staged_in_a_submodule_is_reported)
{
    ok("git init -q ~/m && (cd ~/m && " COMMIT ") && git init -q && "
       "git -c protocol.file.allow=always submodule -q add ~/m m");
    assert_string_equal(allowed(".", "cd m && touch a && git add a"), "");
    assert_contains(allowed(".", "cd m && " STAGE), "~/project/m/r");
}

TEST(a_watched_file_cannot_be_hidden_from_the_report)
{
    const char *const cases[][2] = {
        {"mkdir .devcontainer && echo {} >.devcontainer/a && chmod 311 .devcontainer",
         ".devcontainer"},
        {"ln -s /proc/self/cwd/elsewhere .mcp.json", ".mcp.json"},
        {"python3 -c 'import mmap,time; m=mmap.mmap((f:=open(\".envrc\",\"r+b\")).fileno(),0); m[0]=m[0];"
         " open(\".envrc\",\"a\").close(); time.sleep(0.6); m[0]=120'",
         ".envrc"},
        {"truncate -s 33M big && mkdir d .husky && for i in $(seq 250); do ln -s ../big d/$i; ln -s ../d .husky/$i; done",
         ".husky"},
    };
    put("project/.envrc", "true\n");
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_contains(allowed(".", cases[i][0]), cases[i][1]);
    ok("chmod 755 .devcontainer");
}
