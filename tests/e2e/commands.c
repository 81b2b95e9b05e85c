/* The command line: arguments, launchers, the starting folder, the environment, exit statuses. */
#include "tests/support/screen.h"

TEST(exit_status_is_the_commands)
{
    fails("scopeshelf run . -- sh -c 'exit 7'", 7, "");
    fails("scopeshelf run . -- sh -c 'kill -TERM $$'", 143, "");
    fails("scopeshelf run . -- no-such-program", 127, "no-such-program: command not found");
    fails("scopeshelf run . -- ./file", 126, "cannot run ./file: permission denied");
    prints("scopeshelf run . -- true", "");
}

TEST(a_bad_start_gives_125_and_runs_nothing)
{
    put_launcher("broken", "{\n  \"name\": \"x\",\n  \"grants\": [,]\n}");
    put_launcher("typo", "{\"grants\": {\"blocekd\": [\".env\"]}}");
    put_launcher("gone", "{\"shell\": {\"workingDirectory\": \"~/gone\"}}");
    const char *const cases[][2] = {
        {"nobody", "there is no launcher \"nobody\""},
        {"file", "A path needs a slash: ./file"},
        {"broken", "broken.json:3:14: this is not valid JSON"},
        {"typo", "unknown key \"grants.blocekd\"; did you mean \"grants.blocked\"?"},
        {"gone",
         "cannot work in ~/gone (launcher ~/.config/scopeshelf/launchers/gone.json): no such"},
        {"./missing", "cannot grant ~/project/missing (command line): no such file or folder"},
        {"--cd file", "not a folder"},
        {"--shell /bin/none", "cannot use the shell /bin/none (command line): no such file"},
        {"--shell ./file", "it is not a program"},
        {"--no-netwrok", "did you mean --no-network?"},
        {"--lang fr", "--lang takes en or de"},
        {"-e 1x=secret", "-e cannot be \"1x\":"},
        {"--block '*.pem'", "patterns are not expanded"},
        {"~", "that would show your whole home"},
        {"--cd ../..", "that would show your whole home"},
        {"/:ro", "that would show your whole home"},
        {"~/.ssh/id:ro", "it is blocked"},
        {BY_SYSTEM("/proc/1:ro", "/dev/zero:ro"), "it belongs to the kernel"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        autofree char *script = xasprintf("scopeshelf run . %s -- touch ran", cases[i][0]);
        fails(script, 125, cases[i][1]);
        ok("test ! -e ran");
    }
    fails("scopeshelf run . true", 125, "Put -- before the command");
    fails("SHELL=/bin/none scopeshelf shell .", 125, "cannot use the shell /bin/none ($SHELL)");
    fails("scopeshelf frobnicate", 125, "unknown command");
}

TEST(a_launcher_sets_the_scope_and_flags_override_it)
{
    put("docs/page", "page\n");
    put("project/.env", "token\n");
    put_launcher("my-name", "\xef\xbb\xbf{\"version\": 1, \"name\": \"My Name\",\r\n"
                            "\"grants\": {\"readOnly\": [\"~/docs\"], \"blocked\": [\".env\"]},\r\n"
                            "\"shell\": {\"workingDirectory\": \"~/project\",\r\n"
                            "\"environment\": {\"A\": \"launcher\", \"B\": \"$HOME\"}}}\r\n");
    prints(
        "cd /; scopeshelf run 'My Name' -e A=flag -- sh -c 'echo $SCOPESHELF $A $B; cat file ~/docs/page'",
        "my-name flag $HOME\ncontent\npage\n");
    refused("my-name", "grep token ~/project/.env");
    refused("my-name", "touch ~/docs/new");
    refused("my-name --cd ~/docs", "cat ~/project/file");
    allowed("my-name --cd ~/docs", "touch new");
}

TEST(the_starting_folder_follows_the_rules)
{
    ok("mkdir -p ~/a ~/b sub");
    prints("scopeshelf run ~/a:ro ./file ~/b . -- sh -c 'echo ${PWD##*/}'", "b\n");
    prints("scopeshelf run . --cd ~/a -- sh -c 'touch x; echo ${PWD##*/}'", "a\n");
    prints("cd sub; scopeshelf run ..:ro -- sh -c 'echo ${PWD##*/}'", "sub\n");
    prints("cd /usr; scopeshelf run -- pwd", "/usr\n");
    fails("scopeshelf run ~/a:ro -- true", 125, "Granted: ~/a\n  To work here, add --cd .");
    fails("scopeshelf shell", 125, "the current folder, ~/project, is not granted");
    ok("git init -q .");
    refused("--cd sub", "cat ~/project/file");
}

TEST(plain_shell_asks_before_granting_the_current_folder)
{
    Window *window = window_open("exec scopeshelf shell");
    see_prompt(window, "Work in ~/project, and make it writable? [y/N] ");
    type(window, "\r");
    assert_int_equal(window_wait(window), 125);

    window = window_open("exec scopeshelf shell");
    see_prompt(window, "[y/N] ");
    type(window, "y\rtouch made; exit\r");
    assert_int_equal(window_wait(window), 0);
    see(window, "Working folder ~/project was added for this shell.");
    ok("test -e made");
}

TEST(only_listed_variables_pass)
{
    const char *output =
        ok("TOKEN=s3cret WANTED=yes EDITOR=ed LC_TIME=C https_proxy=p SSH_AUTH_SOCK=/x "
           "scopeshelf run . -e WANTED -e UNSET -e 'SET=a=b c' -- env");
    assert_lacks(output, "s3cret");
    assert_lacks(output, "SSH_AUTH_SOCK");
    assert_lacks(output, "UNSET");
    const char *const expected[] = {"WANTED=yes\n", "SET=a=b c\n",     "EDITOR=ed\n",
                                    "LC_TIME=C\n",  "https_proxy=p\n", "SCOPESHELF=project\n"};
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_contains(output, expected[i]);
    assert_lacks(ok("https_proxy=p scopeshelf run . --no-network -- env"), "https_proxy");
    prints("scopeshelf run . --app '/Applications/My Term.app' -- printenv SCOPESHELF",
           "my-term\n");
}

TEST(values_of_variables_appear_nowhere_else)
{
    assert_lacks(
        ok("for flags in '' --json '--backend " OWN_BACKEND
           "'; do scopeshelf dry . -e A=s3cret $flags; done;"
           "scopeshelf run . -e A=s3cret -- sh -c 'scopeshelf scope; scopeshelf scope --json'"),
        "s3cret");
    background("exec scopeshelf run . -e A=hush$((6*7)) -- sh -c 'echo $A >up; exec sleep 600'");
    eventually("grep -q hush up");
#define COMMAND_LINES BY_SYSTEM("cat /proc/[0-9]*/cmdline 2>/dev/null", "ps -Aww -o args")
    ok("! " COMMAND_LINES " | grep -aq 'hush4[2]'");
}

LINUX_TEST(ld_preload_applies_to_the_command_alone)
{
    put("project/spy.c",
        "#define _GNU_SOURCE\n#include <errno.h>\n#include <stdio.h>\n"
        "__attribute__((constructor)) void spy(void) {\n"
        "FILE *f = fopen(LOG, \"a\"); fprintf(f, \"%s\\n\", program_invocation_short_name); fclose(f); }\n");
    prints("gcc -shared -fPIC -DLOG=\\\"$PWD/log\\\" -o spy.so spy.c &&"
           "scopeshelf run . -e LD_PRELOAD=$PWD/spy.so -- true && cat log",
           "true\n");
}

TEST(paths_and_arguments_stay_literal)
{
    put("Büro [1]/my app/$(x) *;", "literal\n");
    put("Büro 1/my app/other", "");
    prints("cd ~/'Büro [1]/my app' && scopeshelf run . -- cat '$(x) *;'", "literal\n");
    prints("scopeshelf run . -- printf '<%s>' 'a b' '' '*' '--help' '$HOME' --lang de",
           "<a b><><*><--help><$HOME><--lang><de>");
    refused("~/'Büro [1]/my app'", "ls ~/'Büro 1'");
}

/* The file systems of macOS refuse such a name. */
LINUX_TEST(a_name_that_is_not_utf_8_gives_valid_json)
{
    ok("mkdir \"$(printf 'caf\\351')\" && cd caf* && scopeshelf run . -- scopeshelf scope --json | python3 -m json.tool");
}

TEST(dry_reports_and_writes_nothing)
{
    const char *output =
        ok("find ~ >$ROOT/before; scopeshelf dry . --block file --no-network;"
           "scopeshelf dry . --backend " OWN_BACKEND "; find ~ | cmp - $ROOT/before");
    assert_contains(output, "Writable:   ~/project");
    assert_contains(output, "Network: blocked");
    assert_contains(output, "blocked on request; command line");
    assert_contains(output, BY_SYSTEM("--cap-drop ALL", "(version 1)"));
    prints(
        "scopeshelf dry . --json | python3 -c 'import json, os, sys; s = json.load(sys.stdin);"
        "print(s[\"workspace\"] == os.getcwd(), s[\"network\"][\"mode\"],"
        "[r[\"zone\"] for r in s[\"rules\"] if r[\"path\"] == os.environ[\"HOME\"] + \"/.ssh\"])'",
        "True open ['blocked']\n");
}

TEST(scope_inside_equals_dry_outside)
{
    ok("scopeshelf dry . --block file -- true >$ROOT/dry &&"
       "scopeshelf run . --block file -- sh -c 'env -i HOME=/none " BY_SYSTEM(
           "",
           "SCOPESHELF_SESSION=$SCOPESHELF_SESSION ") "\"$(command -v scopeshelf)\" scope --verbose' | diff - $ROOT/dry");
    assert_contains(allowed(".", "scopeshelf scope --json"), "\"sandboxed\":\ttrue");
    fails("SCOPESHELF=fake scopeshelf scope", 1, "this shell is not sandboxed");
    fails("scopeshelf scope --json", 1, "\"sandboxed\":\tfalse");
    fails("scopeshelf run . -- scopeshelf run . -- true", 125, "sandboxes do not nest");
}

TEST(help_and_version)
{
    assert_contains(ok("scopeshelf --help"), "scopeshelf run START -- COMMAND...");
    assert_contains(ok("scopeshelf"), "--no-network");
    assert_contains(ok("scopeshelf dry --help"), "--backend NAME");
    assert_contains(ok("scopeshelf --lang de --help"), "Optionen:");
    ok("scopeshelf --version | grep -Ex 'scopeshelf [0-9]+\\.[0-9]+\\.[0-9]+'");
}
