/* The project file: shared by a team, and never a way for a sandbox to gain anything. */
#include "tests/support/screen.h"

#define USUAL                                                                                      \
    "{\"launcher\": \"work\", \"grants\": {\"blocked\": [\".env\"], \"readOnly\": [\"absent\"]},\n \"shell\": {\"workingDirectory\": \".\"}}"

static void clone_project(void)
{
    put_launcher("work", "{}");
    put_launcher("admin", "{\"grants\": {\"readOnly\": [\"~/secret\"]}}");
    put("project/.scopeshelf", USUAL);
    put("project/.env", "token\n");
    ok("mkdir sub");
}

TEST(a_fresh_clones_file_applies_at_once_and_is_named)
{
    clone_project();
    assert_contains(ok("cd sub; scopeshelf shell"), "Project file: ~/project/.scopeshelf");
    prints("cd sub; scopeshelf run -- sh -c 'touch new; echo $SCOPESHELF ${PWD##*/}'",
           "work project\n");
    refused("", "grep token .env");
    ok("cp .scopeshelf ~; mkdir ~/other");
    fails("cd ~/other; scopeshelf run -- true", 125, "is not granted");
}

TEST(what_a_sandbox_does_to_it_needs_approval)
{
    const char *const cases[][3] = {
        {"sed -i.bak s/work\\\"/admin\\\"/ .scopeshelf", ".", "has changed"},
        {"rm .scopeshelf", ".", "has vanished"},
        {"echo '{\"launcher\": \"admin\"}' >sub/.scopeshelf", "sub", "has appeared"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        ok("rm -rf ~/.local/state sub");
        clone_project();
        allowed("", cases[i][0]);
        autofree char *start = xasprintf("cd %s; scopeshelf run . -- true", cases[i][1]);
        autofree char *trust = xasprintf("cd %s; scopeshelf trust", cases[i][1]);
        fails(start, 125, cases[i][2]);
        fails(start, 125, "scopeshelf trust");
        ok(trust);
        ok(start);
    }
    fails("cd sub; scopeshelf run . -- scopeshelf trust", 125, "only outside");
}

TEST(moving_the_project_does_not_make_a_planted_file_fresh)
{
    put_launcher("admin", "{}");
    allowed(".", "echo '{\"launcher\": \"admin\"}' >.scopeshelf");
    fails("mv ~/project ~/moved; cd ~/moved; scopeshelf run . -- true", 125, "has appeared");
}

TEST(on_a_terminal_the_change_is_shown_and_asked_once)
{
    clone_project();
    allowed("", "sed -i.bak s/work\\\"/admin\\\"/ .scopeshelf");
    Window *window = window_open("exec scopeshelf run -- cat ~/secret");
    see(window, "  - launcher: work\n  + launcher: admin\nAccept this? [y/N]");
    type(window, "\r");
    assert_int_equal(window_wait(window), 125);
    window = window_open("exec scopeshelf run -- cat ~/secret");
    see(window, "[y/N]");
    type(window, "y\r");
    see(window, "classified");
    prints("scopeshelf run -- cat ~/secret", "classified\n");
}

TEST(swapping_its_folder_for_a_link_does_not_drop_it_silently)
{
    put("project/sub/.scopeshelf", "{\"network\": {\"mode\": \"off\"}}");
    ok("cd sub; scopeshelf run .. -- sh -c 'mv sub moved; rm moved/.scopeshelf; ln -s moved sub'");
    fails("cd sub; scopeshelf run ~/project -- true", 125, "has vanished");
    ok("cd sub; scopeshelf trust && scopeshelf run ~/project -- true");
}

TEST(its_variables_cause_no_grant)
{
    ok("printf '{\"shell\": {\"environment\": {\"GIT_CONFIG_GLOBAL\": \"%s\"}}}' ~/secret >.scopeshelf; scopeshelf trust");
    refused(".", "cat ~/secret");
}

TEST(variables_need_approval_even_in_a_fresh_clone)
{
    put("project/.scopeshelf", "{\"shell\": {\"environment\": {\"A\": \"b\"}}}");
    fails("scopeshelf run . -- true", 125, "sets variables");
    assert_contains(ok("scopeshelf trust"), "+ shell.environment: A=b");
    prints("scopeshelf run . -- printenv A", "b\n");
}

TEST(it_cannot_widen_anything)
{
    ok("git init -q; mkdir ~/other; ln -s ~/other link");
    const char *const cases[][2] = {
        {"{\"grants\": {\"readOnly\": [\"~/other\"]}}", "only what lies in its own folder"},
        {"{\"grants\": {\"writable\": [\"../other\"]}}", "only what lies in its own folder"},
        {"{\"grants\": {\"readOnly\": [\"link\"]}}", "only what lies in its own folder"},
        {"{\"shell\": {\"workingDirectory\": \"link\"}}", "only what lies in its own folder"},
        {"{\"grants\": {\"writable\": [\".git/config\"]}}", "cannot open a protected path"},
        {"{\"grants\": {\"writable\": [\"deep/.git/hooks\"]}}", "cannot open a protected path"},
        {"{\"shell\": {\"path\": \"./file\"}}", "/etc/shells"},
        {"{\"enable\": [\"ssh\"]}", "\"enable\" is not allowed"},
        {"{\"presets\": [\"claude\"]}", "\"presets\" is not allowed"},
        {"{\"shell\": {\"passEnvironment\": [\"TOKEN\"]}}",
         "\"shell.passEnvironment\" is not allowed"},
        {"{\"network\": {\"allow\": [\"example.test\"]}}", "\"network.allow\" is not allowed"},
        {"{\"network\": {\"mode\": \"open\"}}", "may only tighten"},
        {"{\"launcher\": \"../x\"}", "no slash"},
        {"{\"launcher\": \"theirs\"}", "scopeshelf new theirs"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        put("project/.scopeshelf", cases[i][0]);
        fails("scopeshelf run . -- true", 125, cases[i][1]);
    }
}

TEST(it_cannot_undo_the_users_limits)
{
    ok("mkdir sub");
    put_launcher("strict", "{\"readOnly\": true, \"network\": {\"mode\": \"off\"}}");
    put("project/.scopeshelf",
        "{\"readOnly\": false, \"network\": {\"mode\": \"filter\"}, \"grants\": {\"writable\": [\"sub\"]}}");
    assert_contains(ok("scopeshelf dry strict ."), "Network: blocked");
    refused("strict .", "touch sub/new");
    refused(".:ro", "touch sub/new");
}

TEST(a_planted_link_does_not_lead_into_another_project)
{
    put("other/.scopeshelf", "{\"shell\": {\"workingDirectory\": \".\"}}");
    allowed(".", "ln -s ~/other sub");
    fails("cd sub; scopeshelf run -- true", 125, "go to ~/other itself");
    ok("cd ~/other; scopeshelf run -- true");
}

TEST(odd_files_are_refused_at_once)
{
    fails("mkfifo .scopeshelf; scopeshelf run . -- true", 125, "not a regular file");
    fails("ln -sf /dev/zero .scopeshelf; scopeshelf run . -- true", 125, "not a regular file");
    fails(
        "rm .scopeshelf; dd if=/dev/null of=.scopeshelf bs=1048576 seek=102400; scopeshelf run . -- true",
        125, "the limit is 1 MiB");
    fails("yes [ | head -n 99999 >.scopeshelf; scopeshelf run . -- true", 125,
          ".scopeshelf:17:1: the JSON is nested too deeply");
}
