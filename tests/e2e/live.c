/* A running sandbox from another window, and what is reported and logged. */
#include <string.h>

#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define KEEPS_PATHS "a running sandbox keeps its paths"
#define EVENTS                                                                                     \
    "scopeshelf log --json | python3 -c 'import json, sys; print(*(json.loads(l)[\"event\"] for l in sys.stdin))' | sed 's/ refused-[a-z]*//g'"

LINUX_TEST(a_path_is_allowed_listed_and_revoked)
{
    put("second/a", "content\n");
    put("second/key", "secret\n");
    ok("git init -q ~/second");
    start_sandbox(". --block ~/second/key");
    fails_within("cat ~/second/a", SAYS_HIDDEN);
    ok("scopeshelf allow ~/second");
    assert_string_equal(within("cat ~/second/a && touch ~/second/b"), "content\n");
    within("! grep secret ~/second/key");
    within("touch ~/second/.git/hooks/x || true");
    ok("test ! -e ~/second/.git/hooks/x");
    within("git -C ~/second config core.pager evil");
    ok("! grep evil ~/second/.git/config");
    assert_contains(ok("scopeshelf ps"), "+ ~/second\n");
    assert_contains(ok("scopeshelf ps --json"), "/second\"");
    ok("scopeshelf revoke ~/second");
    fails_within("cat ~/second/a", SAYS_HIDDEN);
    prints(EVENTS " | sed 's/ private//g'", "start allowed revoked\n");
}

LINUX_TEST(a_grant_around_the_workspace_leaves_it_writable)
{
    put("repos/other/a", "content\n");
    ok("mv ~/project ~/repos/project && ln -s repos/project ~/project");
    start_sandbox("~/repos/project");
    ok("scopeshelf allow ~/repos:ro");
    within("cat ~/repos/other/a && ! touch ~/repos/other/b && touch ~/repos/project/b");
    ok("scopeshelf revoke ~/repos");
    within("! cat ~/repos/other/a && touch ~/repos/project/c");
}

TEST(what_cannot_be_granted_at_a_start_cannot_be_allowed)
{
    fails("scopeshelf allow ~/secret", 125, "no sandbox is running");
    start_sandbox(".");
    fails("scopeshelf allow $HOME:ro", 125,
          BY_SYSTEM("that would show your whole home", KEEPS_PATHS));
    fails("scopeshelf allow ~", 125, BY_SYSTEM("the writable path ~/", KEEPS_PATHS));
    fails("scopeshelf allow ~/.ssh:ro", 125, BY_SYSTEM("no grant lifts a block", KEEPS_PATHS));
    fails("scopeshelf allow example.test", 125, "no network filter");
    fails("scopeshelf allow ~/secret --id 1", 125, "no sandbox 1 is running");
    ok("cat ~/secret ~/.ssh/id");
    assert_string_equal(within("cat file"), "content\n");
    fails_within("cat ~/secret", SAYS_HIDDEN);
    fails_within("cat ~/.ssh/id", SAYS_HIDDEN);
    prints(EVENTS, "start\n");
}

TEST(no_sandbox_reaches_the_control_socket_or_the_log)
{
    start_sandbox(".");
    refused(
        ". ~/.local:ro",
        "python3 -c 'import glob, os, socket; socket.socket(socket.AF_UNIX).connect(glob.glob(os.path.expanduser(\"~/.local/state/scopeshelf/running/*/*\"))[0])'");
    refused(". ~/.local:ro", "cat ~/.local/state/scopeshelf/log/*/*");
}

LINUX_TEST(a_sandbox_that_can_see_the_control_socket_is_not_served)
{
    put("project/ask.py",
        "import glob, os, socket\ns = socket.socket(socket.AF_UNIX)\n"
        "s.connect(glob.glob(os.path.expanduser('~/state/*/scopeshelf/running/*/*'))[0])\n"
        "try:\n    s.send(b'scope ')\n    print(b'started' in s.makefile('rb').read())\nexcept OSError:\n    print(False)\n");
    hide_landlock();
    ok("mkdir ~/state");
    start_sandbox(". ~/state:ro");
    /* A socket in a folder of this name gets no cover. */
    background("XDG_STATE_HOME=~/state/node_modules exec scopeshelf run . -- sleep 600");
    eventually("python3 ask.py | grep True");
    within("python3 ask.py | grep False");
}

TEST(one_of_several_sandboxes_is_picked_by_its_id)
{
    put_launcher("other", "{\"network\": {\"mode\": \"filter\"}}");
    background("exec scopeshelf run other . -- sleep 600");
    start_sandbox(". --allow-host api.example.test");
    eventually("test $(scopeshelf ps --json | grep -c started) = 2");
    fails("scopeshelf allow other.test", 125, "--id");
    fails("scopeshelf allow localhost:8080 --id other", 125, "--host-port 8080");
    ok("scopeshelf allow other.test --id other");
    assert_contains(within("scopeshelf scope"), "api.example.test");
    assert_lacks(within("scopeshelf scope"), "other.test");
    ok("scopeshelf allow other.test --id project");
    within("scopeshelf scope | grep other.test");
}

LINUX_TEST(revoking_a_host_closes_its_connections)
{
    assert_true(system_enter_test_network());
    background(
        "exec python3 -c 'import socket; s = socket.create_server((\"\", 8080)); open(\"ready\", \"w\"); kept = [s.accept() for _ in range(99)]'");
    eventually("test -e ready");
    put("project/hold.py",
        "import socket\ns = socket.create_connection(('other.test', 8080))\ns.send(b'a')\nopen('open', 'w')\ntry:\n    s.recv(1)\nfinally:\n    open('closed', 'w')\n");
    start_sandbox(". --allow-host api.example.test");
    ok("scopeshelf allow other.test:8080");
    within("python3 hold.py &");
    eventually("test -e open");
    within("scopeshelf why other.test:8080 && test ! -e closed");
    ok("scopeshelf revoke other.test:8080");
    eventually("test -e closed");
    within("! scopeshelf why other.test:8080");
}

LINUX_TEST(watch_names_the_program_once_and_leaves_out_probing)
{
    const char *act =
        "for i in 1 2; do cat ~/secret ~/absent; touch ~/new; mkdir -p /usr; done 2>/dev/null; git --version >/dev/null";
    assert_string_equal(allowed(".", act), "");
    const char *said = allowed(". --watch", act);
    assert_contains(
        said,
        "scopeshelf: cat may not read ~/secret\nscopeshelf: touch may not write ~/new\nscopeshelf: this was blocked:\n");
    assert_contains(said, "~/secret (to read); to allow it, add ~/secret:ro\n");
    assert_string_equal(allowed(". --watch", "git init -q r; python3 -c 1; bash -lc true"), "");
}

LINUX_TEST(watch_names_programs_that_look_before_they_read)
{
    put("data/a", "content\n");
    put("granted/part/a", "content\n");
    put("tools/run", "#!/bin/sh\n");
    put(".hushlogin", "");
    put("project/.env", "");
    const char *act = "cp ~/data/a .; ls ~/.ssh; ~/tools/run; cd ~/data";
    ok(act);
    autofree char *quiet = xasprintf("(%s) 2>/dev/null; true", act);
    const char *said = allowed(". --watch", quiet);
    assert_contains(said, "cp may not read ~/data/a\n");
    assert_contains(said, "ls may not read ~/.ssh\n");
    assert_contains(said, "sh may not read ~/tools/run\n");
    assert_contains(said, "sh may not read ~/data\n");
    assert_string_equal(allowed(". ~/granted/part --block .env --watch",
                                "ls -la >/dev/null; test -d ~/granted && ! test -e ~/.hushlogin"),
                        "");
}

TEST(the_log_keeps_what_happened_and_can_be_followed)
{
    background("exec scopeshelf log --follow >$ROOT/followed");
    window_wait(
        window_open("scopeshelf run . -- sh -c 'printf \"\\033]52;c;YQ==\\a\"; echo a >.envrc'"));
    prints(EVENTS, "start dropped changed exit\n");
    eventually("grep 'changed the watched ~/project/.envrc' $ROOT/followed");
}

TEST(the_log_is_bounded)
{
    allowed(".", "true");
    ok("for i in 1 2 3; do for f in ~/.local/state/scopeshelf/log/*/*.jsonl; do yes \"$(head -n 1 $f)\" | head -n 9000 >>$f; done; scopeshelf run . -- true; done");
    prints("ls ~/.local/state/scopeshelf/log/* | wc -l | tr -d ' '", "2\n");
    ok("test $(cat ~/.local/state/scopeshelf/log/*/*.jsonl | wc -l) -lt 3");
}

LINUX_TEST(a_live_grant_uncovers_no_hooks)
{
    ok("mkdir -p ~/tools/hooks && git init -q ~/repos/a && git -C ~/repos/a config core.hooksPath ~/tools/hooks");
    start_sandbox(". ~/repos/a");
    fails("scopeshelf allow ~/repos", 125, "the writable path ~/repos/a lies in it");
    ok("scopeshelf allow ~/tools");
    within("touch ~/tools/x && ! touch ~/tools/hooks/x");
}

LINUX_TEST(grants_can_be_raised_nested_and_revoked_in_any_order)
{
    put("r/sub/f", "content\n");
    start_sandbox(".");
    ok("scopeshelf allow ~/r/sub:ro && scopeshelf allow ~/r/sub");
    within("touch ~/r/sub/a");
    ok("scopeshelf allow ~/r:ro && scopeshelf revoke ~/r/sub");
    within("cat ~/r/sub/f && ! touch ~/r/sub/b");
    ok("scopeshelf revoke ~/r");
    fails_within("cat ~/r/sub/f", SAYS_HIDDEN);
}

LINUX_TEST(a_program_in_a_revoked_folder_can_no_longer_write)
{
    put("second/f", "content\n");
    start_sandbox(".");
    ok("scopeshelf allow ~/second");
    within(
        "(cd ~/second; touch before; until [ -e ~/project/go ]; do sleep 0.01; done; touch after; touch ~/project/tried) &");
    eventually("test -e ~/second/before");
    ok("scopeshelf revoke ~/second && touch go");
    eventually("test -e tried");
    ok("test ! -e ~/second/after");
}

/* Each link passes ~/.ssh/there, which exists, or ~/.ssh/absent. The answers must not differ. */
static void answers_are_alike(const char *reason)
{
    ok("diff there absent");
    prints("grep -c 'not allowed: ./link:ro: ' there; grep -cx 'status 1' there", "3\n3\n");
    assert_contains(ok("cat there; rm there absent"), reason);
}

TEST(a_request_tells_nothing_of_hidden_folders)
{
    put(".ssh/there/a", "");
    put("project/ask", "scopeshelf request ./file || exit\n"
                       "for rest; do for name in there absent; do\n"
                       "    rm -f link; ln -s ~/.ssh/$name/$rest link\n"
                       "    scopeshelf request ./link:ro >>$name 2>&1; echo status $? >>$name\n"
                       "done; done\n");
    ok("test ~/.ssh/there/../../project -ef .");
    allowed(".", "sh ask ../../project ../../secret a");
    answers_are_alike("no terminal");
    assert_int_equal(window_wait(window_open("exec scopeshelf run . -- sh ask . .. a")), 0);
    answers_are_alike("never offered");
}

LINUX_TEST(a_repository_whose_hooks_are_writable_already_is_not_granted)
{
    ok("mkdir hooks && git init -q ~/a && git -C ~/a config core.hooksPath ~/project/hooks && git init -q ~/b");
    start_sandbox(".");
    ok("scopeshelf allow ~/b");
    fails("scopeshelf allow ~/a", 125, "only at a start");
}

LINUX_TEST(the_workspaces_hooks_stay_protected_however_it_was_named)
{
    const struct {
        const char *setup;
        const char *start;
    } cases[] = {
        {"true", "--cd ."},
        {"true", "work"},
        {"true", "."},
        {"ln -s project ~/way", "--cd ~/way"},
        {"echo '{\"shell\": {\"workingDirectory\": \".\"}}' >.scopeshelf", ""},
        {"git config --unset core.hooksPath && git config include.path ~/tools/included && "
         "git config -f ~/tools/included core.hooksPath ~/tools/hooks",
         "--cd ."},
        {"git config --unset core.hooksPath && rm -r .git/hooks && ln -s ~/tools/hooks .git/hooks",
         "--cd ."},
        {"git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m a && "
         "mv ~/project ~/main && git -C ~/main worktree add -q ~/project",
         "--cd ."},
    };
    put_launcher("work", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    for (size_t i = 0; i < COUNT(cases); i++) {
        ok("cd && rm -rf project tools .local && mkdir -p tools/hooks && git init -q project");
        ok("git config core.hooksPath ~/tools/hooks && touch ~/tools/hooks/x");
        ok(cases[i].setup);
        start_sandbox(cases[i].start);
        ok("scopeshelf allow ~/tools");
        within("touch ~/tools/x");
        fails_within("touch ~/tools/hooks/x", SAYS_READ_ONLY);
        fails_within("mv ~/tools/hooks ~/tools/moved", "busy");
        stop_sandbox();
    }
}

LINUX_TEST(the_log_tells_a_read_only_grant_from_a_writable_one)
{
    put("data/a", "content\n");
    start_sandbox(".");
    ok("scopeshelf allow ~/data:ro && scopeshelf allow ~/data");
    prints("scopeshelf log | sed -n 's/.* was allowed //p'", "~/data (read-only)\n~/data\n");
    prints("scopeshelf log --json | grep '\"allowed\"' | grep -o '/data\",\"detail\":[^,}]*'",
           "/data\",\"detail\":\"read-only\"\n/data\",\"detail\":null\n");
}

LINUX_TEST(watch_reports_a_revoked_path)
{
    put("data/a", "content\n");
    start_sandbox(". ~/data --watch");
    within("cat ~/data/a");
    ok("scopeshelf revoke ~/data");
    fails_within("cat ~/data/a", SAYS_HIDDEN);
    eventually("grep 'cat may not read ~/data/a' $ROOT/said");
}

LINUX_TEST(watch_does_not_report_an_allowed_path)
{
    put("data/a", "content\n");
    start_sandbox(". --watch");
    ok("scopeshelf allow ~/data:ro");
    within("cat ~/data/a");
    /* Reports come in order, so once this one is there, none is on its way. */
    fails_within("touch ~/data/b", SAYS_READ_ONLY);
    eventually("grep 'touch may not write ~/data/b' $ROOT/said");
    assert_lacks(ok("cat $ROOT/said"), "~/data/a");
}
