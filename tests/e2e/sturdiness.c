/* What changes under a running sandbox, or is damaged between two, is followed or said. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define JOURNAL "~/.local/state/scopeshelf/writable.jsonl"

LINUX_TEST(a_renamed_project_is_still_watched)
{
    ok("git init -q");
    start_sandbox(".");
    ok("mv ~/project ~/renamed && ln -s renamed ~/project");
    eventually("grep '~/project was moved to ~/renamed' $ROOT/said");
    within("echo a >.envrc");
    eventually("grep '~/renamed/.envrc: changed' $ROOT/said");
}

LINUX_TEST(a_project_whose_parent_is_renamed_is_watched_to_the_end)
{
    ok("git init -q ~/a/b");
    background(
        "cd ~/a/b; scopeshelf run . -- sh -c ': >up; until [ -e go ]; do sleep 0.01; done; echo a >.envrc' 2>$ROOT/said; : >$ROOT/ended");
    eventually("test -e ~/a/b/up");
    ok("mv ~/a ~/c && touch ~/c/b/go");
    eventually("test -e $ROOT/ended");
    ok("grep 'can run code outside.*~/c/b/.envrc' $ROOT/said");
}

LINUX_TEST(a_granted_folder_that_is_made_anew_is_said)
{
    put("data/a", "");
    start_sandbox(". ~/data");
    ok("rm -r ~/data && mkdir ~/data");
    eventually("grep '~/data was deleted outside' $ROOT/said");
}

LINUX_TEST(a_granted_file_is_followed_when_it_comes_back)
{
    put("notes", "old\n");
    start_sandbox(". ~/notes");
    ok("rm ~/notes");
    eventually("grep '~/notes was deleted outside' $ROOT/said");
    put("notes", "new\n");
    eventually_within("grep new ~/notes");
    within("echo more >>~/notes");
    prints("cat ~/notes", "new\nmore\n");
}

LINUX_TEST(a_deleted_state_folder_gets_the_socket_and_the_record_again)
{
    put("data/a", "content\n");
    start_sandbox(".");
    eventually("rm -r ~/.local/state/scopeshelf");
    eventually("scopeshelf ps --json | grep -q started");
    ok("grep /project " JOURNAL
       " && grep 'history/.* was deleted outside' $ROOT/said && scopeshelf allow ~/data");
    within("cat ~/data/a");
}

TEST(removing_the_history_of_a_running_shell_is_said)
{
    put_launcher("work", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    Window *window = window_open("exec scopeshelf shell work");
    see(window, MARK);
    ok("scopeshelf remove work --history");
    enter(window, "true");
    see(window, "history/launchers/work was deleted outside");
}

TEST(nothing_is_said_of_what_the_sandbox_itself_moves_or_deletes)
{
    ok("git init -q && mkdir out");
    assert_string_equal(
        allowed(". ./out", "rmdir out; mkdir a && mv a b && rm -rf \"$XDG_CACHE_HOME\"/*"), "");
}

LINUX_TEST(why_works_inside_after_the_program_is_replaced)
{
    start_sandbox(".");
    ok("cp $ROOT/bin/scopeshelf $ROOT/bin/new && mv $ROOT/bin/new $ROOT/bin/scopeshelf");
    within("scopeshelf why ./file | grep writable && scopeshelf scope");
    ok("scopeshelf allow ~/secret:ro");
    within("cat ~/secret");
}

LINUX_TEST(after_the_gate_has_ended_no_host_is_called_reachable)
{
    assert_true(system_enter_test_network());
    start_sandbox(". --allow-host api.example.test --host-port 5432");
    within("scopeshelf why localhost:5432");
    ok("kill -9 $(pgrep -f \"^$ROOT/bin/scopeshelf --gate-stage\")");
    eventually("grep 'gate has ended' $ROOT/said");
    fails("scopeshelf allow other.test", 125, "gate has ended");
    within(
        "! scopeshelf why localhost:5432 && scopeshelf why api.example.test | grep -q \"gate has ended\"");
}

LINUX_TEST(the_summary_counts_every_refused_host)
{
    assert_true(system_enter_test_network());
    const char *said =
        allowed(". --allow-host api.example.test",
                "curl -s 'http://h[1-300].test/' 'http://h[250-300].test/' >/dev/null; true");
    assert_contains(said, "and 295 more; scopeshelf log has the first 200\n");
}

TEST(a_torn_record_of_grants_still_refuses_a_planted_link)
{
    put("other/a", "");
    allowed("~/other", "true");
    ok("head -c 100 /dev/zero >>" JOURNAL);
    allowed(".", "ln -s ~/secret planted");
    fails("scopeshelf dry ~/other ./planted:ro", 125, "which a sandbox can write");
    ok("head -c 100 /dev/zero >>$(ls ~/.local/state/scopeshelf/log/*/project*) && scopeshelf run . -- true");
    prints("scopeshelf log | grep -c 'started in ~/project'", "2\n");
}

TEST(a_large_record_of_grants_is_compacted_and_forgets_nothing)
{
    put("other/a", "");
    allowed(".", "ln -s ~/secret planted");
    ok("mv ~/project ~/renamed && python3 -c 'for i in range(20000): print(\"{\\\"path\\\":\\\"/gone/%d\\\",\\\"birth\\\":\\\"%d:1.1\\\",\\\"kept\\\":[]}\" % (i, i))' >>" JOURNAL);
    allowed("~/other", "true");
    ok("test $(wc -c <" JOURNAL ") -lt 1000 && grep /other " JOURNAL);
    fails("scopeshelf dry ~/other ~/renamed/planted:ro", 125, "which a sandbox can write");
    allowed("~/renamed", "true");
    ok("mkdir ~/project && ln -s ~/secret ~/project/again && ln -s ~/secret ~/own");
    fails("scopeshelf dry ~/other ~/project/again:ro", 125, "which a sandbox can write");
    ok("scopeshelf dry ~/other ~/own:ro");
}

TEST(packages_that_are_hard_links_into_a_store_are_warned_of)
{
    put("project/node_modules/.pnpm/a@1/node_modules/a/package.json", "{}");
    put("project/node_modules/tool/bin/tool", "#!/bin/sh\n");
    put("project/env/pyvenv.cfg", "");
    put("project/env/lib/python3.11/site-packages/b/__init__.py", "");
    put("project/web/node_modules/c/index.js", "");
    ok("ln node_modules/tool/bin/tool node_modules/tool/bin/copy");
    assert_string_equal(allowed(".", "true"), "");
    ok("mkdir ~/store && ln node_modules/.pnpm/*/*/a/package.json env/lib/*/*/b/* web/*/c/* ~/store");
    const char *said = allowed(".", "true");
    assert_contains(
        said,
        "~/project/node_modules. To separate it: delete it and install again inside, or outside with pnpm");
    assert_contains(
        said,
        "~/project/env. To separate it: delete it and install again inside, or outside with uv");
    assert_contains(said, "~/project/web/node_modules.");
    assert_contains(ok("scopeshelf dry . --json"), "hard-links");
    assert_string_equal(allowed(". --read-only", "true"), "");
    assert_string_equal(allowed(". --quiet", "true"), "");
}

TEST(a_long_history_survives_a_limit_that_a_later_line_lifts)
{
    put(BASH_STARTUP_FILE, "HISTSIZE=1000\nHISTFILESIZE=2000\nHISTFILE=~/.h\nHISTFILESIZE=-1\n");
    put_launcher("work", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    ok("mkdir -p ~/.local/state/scopeshelf/history/launchers/work && seq 10000 >~/.local/state/scopeshelf/history/launchers/work/bash_history");
    Window *window = window_open("exec scopeshelf shell work");
    see(window, MARK);
    type(window, "exit\r");
    window_wait(window);
    prints("head -n 1 ~/.local/state/scopeshelf/history/launchers/work/bash_history", "1\n");
}

TEST(only_the_starting_folder_is_reported_to_the_terminal)
{
    const char *act = "printf '\\033]7;file://%s\\a' \"$PWD\" \"$PWD/deep\"; echo done";
    put("project/report", act);
    Window *outside = window_open("exec sh report");
    window_wait(outside);
    assert_contains(transcript(outside), "/project/deep\a");
    Window *inside = window_open("exec scopeshelf run . -- sh report");
    window_wait(inside);
    assert_contains(transcript(inside), "/project\a");
    assert_lacks(transcript(inside), "deep");
}

LINUX_TEST(the_managed_policy_caps_ports_and_limits)
{
    ok("scopeshelf dry . --allow-host a.test --host-port 22 --publish 3000");
    put_policy(
        "{\"network\": {\"hostPorts\": [5432], \"publish\": []}, \"limits\": {\"memory\": \"1G\"}}");
    assert_contains(ok(MANAGED("scopeshelf dry . --host-port 5432 --memory 2G")), "1G of memory");
    assert_contains(ok(MANAGED("scopeshelf dry . --memory 512m")), "512M of memory");
    assert_lacks(ok(MANAGED("scopeshelf dry .")), "5432");
    fails(MANAGED("scopeshelf dry . --host-port 22"), 125,
          "\"network.hostPorts\" in the managed policy");
    fails(MANAGED("scopeshelf dry . --publish 3000"), 125,
          "\"network.publish\" in the managed policy");
}

TEST(a_project_file_can_lower_a_limit_but_not_raise_it)
{
    put("project/.scopeshelf", "{\"limits\": {\"memory\": \"1.5G\", \"processes\": 500}}");
    assert_contains(ok("scopeshelf dry . --memory 8G --processes 100"),
                    "1.5G of memory, 100 processes");
    fails("scopeshelf dry . --memory 512", 125, "such as 512M or 8G");
    ok("scopeshelf new capped . --memory 8G --processes 100 && rm .scopeshelf");
    assert_contains(ok("scopeshelf dry capped --processes 200"), "8G of memory, 200 processes");
}

LINUX_TEST(messages_name_the_cause)
{
    fails("mkdir \"$(printf 'B\\374ro')\" && scopeshelf new work --cd B*ro", 125,
          "/B\\xfcro: it is not UTF-8");
    put_launcher("comma", "{\"presets\": [\"node\",\n]}");
    fails("scopeshelf dry comma", 125,
          "comma.json:1:20: this is not valid JSON, which has no comma after");
    const char *json =
        ok("mkdir \"$(printf 'a\\302\\233\\342\\200\\256')\" && scopeshelf dry --cd a* --json");
    assert_contains(json, "a\\u009b\\u202e");
    assert_lacks(json, "\302\233");
}

LINUX_TEST(a_card_that_cannot_save_tells_the_program_why)
{
    put_launcher("work", "{}");
    Window *window = window_open(
        "exec scopeshelf run work . -- sh -c 'scopeshelf request ~/secret:ro 2>answer'");
    see(window, "Esc denies.");
    put_launcher("work", "{,}");
    type(window, "2\r");
    assert_int_equal(window_wait(window), 1);
    assert_contains(ok("cat answer"), "work.json:1:2: this is not valid JSON");
}
