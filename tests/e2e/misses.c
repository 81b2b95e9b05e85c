/* What a program misses in the hidden home: reports, and calls that wait for a card. */
#include <string.h>

#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define WITHOUT_FUSE ON_MACHINE("--ro-bind /dev/null /dev/fuse")
#define HOME_PROCESS "$(pgrep -P $(cat ~/pid) -x scopeshelf-home)"

static Window *start(const char *arguments)
{
    put("docs/plan.txt", "the plan\n");
    put("docs/other.txt", "the other\n");
    autofree char *script = xasprintf("echo $$ >~/pid; exec scopeshelf %s", arguments);
    return window_open(script);
}

static Window *start_shell(const char *arguments)
{
    Window *window = start(arguments);
    see(window, MARK);
    return window;
}

LINUX_TEST(after_a_yes_the_same_call_succeeds_and_siblings_stay_hidden)
{
    Window *window = start_shell("shell .");
    type(window, "cat ~/docs/plan.txt; echo status $?; ls ~/docs/other.txt\r");
    see(window, "The program calls itself cat.");
    see(window, "Allow all of ~/docs");
    assert_contains(ok("scopeshelf ps"), "a card waits: ~/docs/plan.txt (to read)");
    assert_contains(ok("scopeshelf ps --json"), "\"cat\"");
    assert_contains(title(window), "plan.txt");
    answer_card(window, "~/docs/plan.txt (to read)", "1\r");
    see(window, "the plan\nstatus 0\n");
    see(window, "ls: cannot access");
    enter(window, "clear; echo more >>~/docs/plan.txt; realpath ~/docs/plan.txt");
    see(window, "/docs/plan.txt\n");
    prints("cat ~/docs/plan.txt", "the plan\n");
    window_close(window);
}

LINUX_TEST(a_folder_a_new_file_and_reading_instead_are_offered)
{
    put("drafts/a", "draft\n");
    put("notes/a", "note\n");
    Window *window = start_shell("shell .");
    type(window, "(cd ~/docs && cat other.txt)\r");
    answer_card(window, "~/docs (to read)", "1\r");
    see(window, "the other\n");
    type(window, "echo fresh >~/drafts/new\r");
    answer_card(window, "~/drafts (to read and write)", "1\r");
    eventually("grep fresh ~/drafts/new");
    type(window, "echo more >>~/notes/a; cat ~/notes/a\r");
    answer_card(window, "3  Allow only reading this path", "3\r");
    see(window, "note\n");
    prints("cat ~/notes/a", "note\n");
    window_close(window);
}

LINUX_TEST(a_denial_fails_the_call_and_is_not_asked_again)
{
    Window *window = start_shell("shell .");
    type(window, "cat ~/docs/plan.txt; cat ~/docs/plan.txt; echo status $?\r");
    answer_card(window, "~/docs/plan.txt (to read)", ESCAPE);
    see(window, "status 1\n");
    assert_lacks(transcript(window), "the plan");
    window_close(window);
}

LINUX_TEST(dot_files_looks_blocked_and_absent_paths_raise_no_card)
{
    put(".tool/settings", "mine\n");
    put("vault/key", "mine\n");
    ok("cat ~/.tool/settings ~/vault/key ~/.ssh/id");
    Window *window = start_shell("shell . --block ~/vault");
    enter(
        window,
        "cat ~/.tool/settings ~/vault/key ~/.ssh/id ~/docs/none ~/none; stat ~/docs/plan.txt; test -e ~/docs; find ~");
    assert_lacks(transcript(window), "Esc denies");
    assert_lacks(transcript(window), "mine");
    enter(window, "clear; scopeshelf why");
    see(window, "~/.tool/settings");
    assert_lacks(screen(window), "vault/key");
    assert_lacks(screen(window), "none");
    window_close(window);
}

LINUX_TEST(completing_a_hidden_path_raises_no_card)
{
    const char *const shells[] = {"shell . --shell bash", "shell . --shell fish"};
    for (size_t i = 0; i < COUNT(shells); i++) {
        Window *window = start_shell(shells[i]);
        enter(window, "true ~/docs/pl\t");
        assert_lacks(transcript(window), "Esc denies");
        window_close(window);
    }
}

LINUX_TEST(a_failed_command_gets_one_line_and_a_successful_one_none)
{
    const char *const shells[] = {"bash", "zsh", "fish"};
    put(".zshrc", "");
    for (size_t i = 0; i < COUNT(shells); i++) {
        autofree char *arguments = xasprintf("shell . --no-ask --shell %s", shells[i]);
        Window *window = start_shell(arguments);
        enter(window, "cat ~/docs/other.txt; true");
        type(window, "cat ~/docs/plan.txt\r");
        see(window, "cat may not read ~/docs/plan.txt; to ask for it: scopeshelf request");
        assert_lacks(transcript(window), "may not read ~/docs/other.txt");
        window_close(window);
    }
    assert_contains(ok("scopeshelf log"),
                    "~/docs/other.txt (cat); to allow it, add ~/docs/other.txt:ro");
    assert_contains(ok("scopeshelf why"), "cat may not read ~/docs/plan.txt");
}

LINUX_TEST(a_command_that_was_typed_ahead_gets_its_line_although_the_supervisor_lags)
{
    ok("mkfifo go");
    Window *window = start_shell("shell . --no-ask");
    type(window, "echo wait''ing; cat go\r");
    see(window, "waiting");
    type(window, "cat ~/docs/plan.txt || (touch missed; cat go; false)\r");
    see(window, "touch missed");
    assert_int_equal(kill(window_leader(window), SIGSTOP), 0);
    eventually("echo >go");
    eventually("test -e missed");
    assert_int_equal(kill(window_leader(window), SIGCONT), 0);
    see(window, "No such file");
    eventually("echo >go");
    see(window, "cat may not read ~/docs/plan.txt");
}

LINUX_TEST(without_a_terminal_the_refusal_is_immediate_and_reported)
{
    put("docs/plan.txt", "the plan\n");
    refused(".", "cat ~/docs/plan.txt");
    fails("scopeshelf run . -- cat ~/docs/plan.txt", 1, "to allow it, add ~/docs/plan.txt:ro");
    assert_contains(allowed(".", "mkdir ~/made 2>/dev/null; scopeshelf why"),
                    "mkdir may not write ~/made");
    ok("test ! -e ~/made");
}

LINUX_TEST(a_held_call_can_be_interrupted_or_killed)
{
    const char *const signals[] = {"INT", "TERM", "KILL"};
    put("project/job",
        "python3 -c 'import os, signal; signal.signal(2, signal.default_int_handler); open(os.environ[\"HOME\"] + \"/docs/plan.txt\")' 2>/dev/null &\n"
        "until [ -e go ]; do sleep 0.01; done; kill -$1 $!; wait $!; echo $? >status\n");
    for (size_t i = 0; i < COUNT(signals); i++) {
        autofree char *arguments = xasprintf("run . -- sh job %s", signals[i]);
        ok("rm -f go status");
        Window *window = start(arguments);
        see(window, "~/docs/plan.txt (to read)");
        ok("touch go");
        eventually("test -s status && test $(cat status) -gt 128");
        assert_int_equal(window_wait(window), 0);
    }
}

LINUX_TEST(a_flood_of_lookups_does_not_keep_a_card_from_working)
{
    put("project/job",
        "for i in 1 2 3 4; do python3 -c 'import os\nwhile not os.path.exists(\"done\"): os.path.exists(os.environ[\"HOME\"] + \"/docs/other.txt\")' & done\n"
        "until cat ~/docs/plan.txt; do :; done; touch done; wait\n");
    Window *window = start("run . -- sh job");
    answer_card(window, "~/docs/plan.txt (to read)", "1\r");
    see(window, "the plan\n");
    assert_int_equal(window_wait(window), 0);
}

LINUX_TEST(if_the_home_process_stops_or_dies_nothing_hangs_is_left_or_opens)
{
    Window *window = start_shell("shell .");
    type(window, "cat ~/docs/plan.txt; cat file ~/secret; echo status $?\r");
    see(window, "~/docs/plan.txt (to read)");
    ok("kill -KILL " HOME_PROCESS);
    see(window, "status 1\n");
    see(window, "content\n");
    assert_lacks(transcript(window), "the plan");
    assert_lacks(transcript(window), "classified");
    window_close(window);

    const char *const endings[] = {"kill -TERM $(cat ~/pid)", "kill -KILL $(cat ~/pid)"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        window = start_shell("shell .");
        type(window, "cat ~/docs/plan.txt $PWD/waiting\r");
        see(window, "~/docs/plan.txt (to read)");
        ok("echo " HOME_PROCESS " >~/server && kill -STOP $(cat ~/server)");
        ok(endings[i]);
        window_wait(window);
        eventually(
            "! ps -o stat= -p $(cat ~/server) | grep -v Z && ! pgrep -f \"^cat .*$PWD/waiting\"");
    }
}

LINUX_TEST(without_fuse_a_hidden_file_is_just_missing_and_doctor_says_so)
{
    put("docs/plan.txt", "the plan\n");
    Window *window = window_open(WITHOUT_FUSE "scopeshelf run . -- cat file ~/docs/plan.txt");
    assert_int_equal(window_wait(window), 1);
    see(window, "content\n");
    see(window, "No such file");
    assert_lacks(transcript(window), "blocked");
    assert_contains(sh(WITHOUT_FUSE "scopeshelf doctor").output, "/dev/fuse");
}

LINUX_TEST(what_a_startup_file_misses_is_offered_at_the_next_start)
{
    put("snippets/aliases", "echo aliases are loaded\n");
    put(".bashrc", "eval \"$(echo sesaila/steppins/~ . | rev)\"\n");
    Window *window = start_shell("shell .");
    eventually("grep -q aliases ~/.local/state/scopeshelf/missed.json");
    window_close(window);
    window = start("shell .");
    see(window, "~/snippets/aliases");
    window_close(window);
}

#define REPLACE_GIT "mv .git moved && mkdir -p .git/hooks && touch .git/hooks/planted"

LINUX_TEST(interrupted_calls_on_a_folder_above_the_project_detach_nothing)
{
    put("src/app/job.py",
        "import os, time\n"
        "above = os.path.dirname(os.getcwd())\n"
        "for call in [os.rmdir, os.mkdir, lambda path: os.rename(path, path + '2')] * 15:\n"
        "    child = os.fork()\n"
        "    while child == 0:\n"
        "        try: call(above)\n"
        "        except OSError: pass\n"
        "    time.sleep(0.003); os.kill(child, 9); os.wait()\n");
    ok("cd ~/src/app && git init -q && cp -R . ../copy && cd ../copy && " REPLACE_GIT);
    sh("cd ~/src/app && scopeshelf run . -- sh -c 'python3 job.py; " REPLACE_GIT "'");
    ok("cd ~/src/app && test -e .git/config -a ! -e moved");
}

LINUX_TEST(after_the_home_process_has_died_git_stays_protected)
{
    ok("git init -q && cp -R . ../copy && cd ../copy && " REPLACE_GIT);
    put("project/job.py",
        "import os\nopen('ready', 'w')\nwhile not os.path.exists('go'): pass\n"
        "try: os.mkdir(os.getcwd())\nexcept OSError: pass\n"
        "while True:\n    try: os.rename('.git', 'moved')\n    except OSError: pass\n");
    Window *window = start("run . -- python3 job.py");
    eventually("test -e ready");
    ok("kill -KILL " HOME_PROCESS
       "; while pgrep -r RSD -P $(cat ~/pid) -x scopeshelf-home; do :; done; touch go");
    assert_int_equal(window_wait(window), 125);
    ok("test -e .git/config -a ! -e moved");
}

LINUX_TEST(why_tells_the_sandbox_no_name_that_it_has_not_guessed)
{
    put("docs/unguessable", "");
    ok("ln -s unguessable ~/docs/link");
    background("echo $$ >pid; exec sleep 300 <~/docs/unguessable");
    eventually("cat /proc/$(cat pid)/fd/0 && readlink /proc/$(cat pid)/fd/0 | grep unguessable");
    const char *said = allowed(
        ".",
        "cat ~/docs/link ~/docs/../../../../../../proc/$(cat pid)/fd/0 2>/dev/null; scopeshelf why");
    assert_contains(said, "~/docs/link");
    assert_lacks(said, "unguessable");
    autofree char *present = xstrdup(allowed(".", "cat ~/.ssh/id 2>/dev/null; scopeshelf why"));
    assert_string_equal(allowed(".", "cat ~/.ssh/absent 2>/dev/null; scopeshelf why"), present);
}
