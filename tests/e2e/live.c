/* A running sandbox from another window, and what is reported and logged. */
#include <string.h>

#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define EVENTS                                                                                     \
    "scopeshelf log --json | python3 -c 'import json, sys; print(*(json.loads(l)[\"event\"] for l in sys.stdin))'"

LINUX_TEST(a_path_is_allowed_listed_and_revoked)
{
    put("second/a", "content\n");
    put("second/key", "secret\n");
    ok("git init -q ~/second");
    start_sandbox(". --block ~/second/key");
    within("! cat ~/second/a");
    ok("scopeshelf allow ~/second");
    within("cat ~/second/a && touch ~/second/b");
    within(
        "! grep secret ~/second/key && ! touch ~/second/.git/hooks/x && ! echo >>~/second/.git/config");
    assert_contains(ok("scopeshelf ps"), "+ ~/second\n");
    assert_contains(ok("scopeshelf ps --json"), "/second\"");
    ok("scopeshelf revoke ~/second");
    within("! cat ~/second/a");
    prints(EVENTS, "start allowed revoked\n");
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
    fails("scopeshelf allow ~", 125, "scopeshelf: ");
    fails("scopeshelf allow ~/.ssh:ro", 125, "scopeshelf: ");
    fails("scopeshelf allow example.test", 125, "no network filter");
    fails("scopeshelf allow ~/secret --id 1", 125, "no sandbox 1 is running");
    within("! cat ~/secret && ! cat ~/.ssh/id");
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
        "s.connect(glob.glob(os.path.expanduser('~/state/scopeshelf/running/*/*'))[0])\n"
        "try:\n    s.send(b'scope ')\n    print(b'started' in s.makefile('rb').read())\nexcept OSError:\n    print(False)\n");
    hide_landlock();
    ok("mkdir ~/state");
    start_sandbox(". ~/state:ro");
    background("XDG_STATE_HOME=~/state exec scopeshelf run . -- sleep 600");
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
    within("! scopeshelf scope | grep other.test");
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
    within("! cat ~/r/sub/f");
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

TEST(a_request_tells_nothing_of_hidden_folders)
{
    put(".ssh/there/a", "");
    ok("ln -s ~/.ssh/there/../../project one && ln -s ~/.ssh/absent/../../project other");
    allowed(
        ".",
        "scopeshelf request ./file && ! scopeshelf request ./one && ! scopeshelf request ./other");
}

LINUX_TEST(a_repository_whose_hooks_are_writable_already_is_not_granted)
{
    ok("mkdir hooks && git init -q ~/a && git -C ~/a config core.hooksPath ~/project/hooks && git init -q ~/b");
    start_sandbox(".");
    ok("scopeshelf allow ~/b");
    fails("scopeshelf allow ~/a", 125, "only at a start");
}
