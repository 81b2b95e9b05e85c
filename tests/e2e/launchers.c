/* Layers, and the commands that keep launchers. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define STORE "~/.config/scopeshelf/launchers"

TEST(new_then_shell_is_all_that_a_day_needs)
{
    put("docs/page", "page\n");
    assert_contains(
        ok("scopeshelf new 'My Work' . ~/docs:ro --block .env -e A=b --no-network --preset node --app /usr/bin/kitty"),
        "scopeshelf shell my-work");
    prints(
        "python3 -c 'import json, sys; print(json.load(sys.stdin))' <" STORE
        "/my-work.json; ls -l " STORE "/* | cut -c 1-10",
        "{'version': 1, 'name': 'My Work', 'terminal': '/usr/bin/kitty', 'presets': ['node'], 'grants': {'readOnly': ['~/docs'], "
        "'blocked': ['.env']}, 'network': {'mode': 'off'}, 'shell': {'workingDirectory': '~/project', 'environment': {'A': 'b'}}}\n-rw-------\n");
    prints("cd /; scopeshelf run my-work -- sh -c 'touch made; echo $A; cat file ~/docs/page'",
           "b\ncontent\npage\n");
    assert_contains(ok("scopeshelf list"), "My Work, ~/project, node");
    assert_contains(ok("scopeshelf list --json"), "\"workspace\":\t\"~/project\"");
}

TEST(new_refuses_what_could_not_start_and_overwrites_nothing)
{
    fails("scopeshelf new x --cd ~", 125, "whole home");
    fails("scopeshelf new x --cd ~/none", 125, "no such file");
    fails("scopeshelf new x --preset cluade", 125, "Did you mean --preset claude?");
    fails("scopeshelf new x --preset ssh", 125, "Did you mean --enable ssh?");
    fails("scopeshelf new '***'", 125, "a letter or a digit");
    fails("scopeshelf new", 125, "an argument is missing");
    ok("test ! -e " STORE);
    prints(
        "for i in $(seq 20); do scopeshelf new same -e N=$i 2>/dev/null && echo won & done; wait; ls -A " STORE,
        "won\nsame.json\n");
    ok("scopeshelf dry same .");
}

TEST(new_offers_the_installed_agents)
{
    put(".local/bin/claude", "#!/bin/sh\n");
    put(".local/bin/codex", "#!/bin/sh\n");
    Window *window = window_open("PATH=$ROOT/bin:~/.local/bin exec scopeshelf new work .");
    see(window, "Claude Code is installed.");
    type(window, "y\r");
    see(window, "OpenAI Codex is installed.");
    type(window, "n\r");
    assert_int_equal(window_wait(window), 0);
    assert_contains(ok("scopeshelf list"), "~/project, claude\n");
}

TEST(edit_saves_only_what_is_valid_and_loses_nothing)
{
    ok("scopeshelf new work . --block file");
    ok("EDITOR='sed -i.bak s/file/other/' scopeshelf edit work; grep other " STORE "/work.json");
    fails("EDITOR='sed -i.bak s/blocked/blokced/' scopeshelf edit work", 125,
          "Your version is kept in");
    fails("EDITOR=false scopeshelf edit work", 125, "the editor (false) failed");
    ok("grep '\"blocked' " STORE
       "/work.json; test $(grep -l blokced ~/.local/state/scopeshelf/draft* | wc -l) = 1");

    put("rival",
        "#!/bin/sh\nsed -i.bak s/other/mine/ \"$1\"; EDITOR='sed -i.bak s/other/theirs/' scopeshelf edit work\n");
    fails("EDITOR=~/rival scopeshelf edit work", 125, "while you were editing it");
    ok("grep theirs " STORE "/work.json");

    Window *window = window_open(
        "EDITOR=\"sed -i.bak 's/blokced/readOnly/; s/blocked/blokced/'\" exec scopeshelf edit work");
    see(window, "Edit it again?");
    type(window, "y\r");
    assert_int_equal(window_wait(window), 0);
    ok("grep readOnly " STORE "/work.json");
}

TEST(a_launcher_linked_from_dotfiles_stays_linked_and_out_of_reach)
{
    put("dotfiles/work.json", "{\"name\": \"old\"}");
    ok("mkdir -p " STORE "; ln -s ~/dotfiles/work.json " STORE
       "; EDITOR='sed -i.bak s/old/new/' scopeshelf edit work; grep new ~/dotfiles/work.json");
    refused("~/dotfiles", "echo >>~/dotfiles/work.json");
}

TEST(remove_keeps_history_unless_asked)
{
    ok("scopeshelf new work .; echo 'echo x >$SCOPESHELF_HISTORY/kept; mkdir -p $XDG_CACHE_HOME/a/b; chmod 500 $XDG_CACHE_HOME/a;"
       "ln -s ~ $XDG_CACHE_HOME/home' | scopeshelf shell work");
    ok("scopeshelf remove work; test ! -e " STORE
       "/work.json -a -e ~/.local/state/scopeshelf/history/launchers/work/kept");
    fails("scopeshelf remove work", 125, "there is no launcher");
    ok("scopeshelf remove work --history");
    prints("find ~ -name work; cat ~/secret", "classified\n");
    fails("scopeshelf remove work --history", 125, "there is no launcher");
    ok("scopeshelf new work . && scopeshelf run work -- true && scopeshelf remove work --history");
    prints("find ~ -name 'work*'", "");
}

TEST(a_broken_launcher_hides_no_other)
{
    put_launcher("bad", "{");
    put_launcher("good", "{}");
    const char *output = ok("scopeshelf list");
    assert_contains(output, "bad.json:1:2");
    assert_contains(output, "good");
}

TEST(layers_override_values_add_to_lists_and_name_their_rules)
{
    ok("mkdir ~/a ~/b ~/c ~/d sub");
    put(".config/scopeshelf/presets/mine.json",
        "{\"grants\": {\"readOnly\": [\"~/d\", \"~/absent\"]}, \"shell\": {\"environment\": {\"X\": \"preset\", \"P\": \"preset\"}}}");
    put(".config/scopeshelf/settings.json",
        "{\"grants\": {\"readOnly\": [\"~/a\"]}, \"shell\": {\"environment\": {\"X\": \"settings\", \"P\": \"settings\"}}}");
    put_launcher(
        "work",
        "{\"presets\": [\"mine\"], \"grants\": {\"readOnly\": [\"~/b\"]}, \"shell\": {\"environment\": {\"X\": \"launcher\"}}}");
    put("project/.scopeshelf",
        "{\"launcher\": \"work\", \"grants\": {\"readOnly\": [\"sub\"]}, \"shell\": {\"workingDirectory\": \".\"}}");
    prints("scopeshelf run ~/c:ro -- sh -c 'ls ~/a ~/b ~/c ~/d >/dev/null && echo $X $P'",
           "launcher preset\n");
    prints(
        "for p in ~/a ~/b ./sub ~/c ~/d; do scopeshelf why $p ~/c:ro --json | sed -n 's/.*\"layer\":.//p'; done | tr -d '\\n'",
        "\"settings\",\"launcher\",\"project\",\"command-line\",\"user-preset\",");
    assert_contains(ok("scopeshelf dry"), "launcher ~/.config/scopeshelf/launchers/work.json");
}

LINUX_TEST(the_managed_policy_caps_everything)
{
    put_policy(
        "{\"grants\": {\"blocked\": [\"~/project/file\", \"~/.aws\"]}, \"forbid\": [\"gui\"], \"network\": {\"allow\": [\"*.example.test\"]}}");
    put(".aws/credentials", "token\n");
    put_launcher(
        "work",
        "{\"network\": {\"mode\": \"open\", \"allow\": [\"api.example.test\", \"other.test\"]}}");
    allowed("work . --enable cloud-credentials", "cat file ~/.aws/credentials");
    prints(MANAGED("scopeshelf run work . -- cat file"), "");
    fails(MANAGED("scopeshelf run work . --enable cloud-credentials -- cat ~/.aws/credentials"), 1,
          "No such file");
    ok("scopeshelf log --id work | grep started");
    fails(MANAGED("scopeshelf run . --enable electron -- true"), 125,
          "the feature gui (feature electron) is forbidden");
    assert_contains(ok(MANAGED("scopeshelf dry work .")), "Network only to: api.example.test\n");
    fails(MANAGED("scopeshelf why ./file ."), 1, "managed policy");
    ok("chmod o+w $ROOT/etc/scopeshelf/managed.json");
    fails(MANAGED("scopeshelf dry ."), 125, "must belong to root");

    ok("chmod o-w $ROOT/etc/scopeshelf/managed.json");
    put_policy("{\"network\": {\"allow\": []}}");
    fails(MANAGED("scopeshelf run . -- true"), 125, "a list of at least one host");
}

#define WORK_FILE "~/.config/scopeshelf/launchers/work.json"

TEST(edit_with_arguments_adds_once_and_keeps_the_rest)
{
    put("dotfiles/work.json",
        "\xef\xbb\xbf{\"$schema\": \"s\", \"programs\": [{\"path\": \"/bin/true\"}],\r\n"
        "\"grants\": {\"writable\": [\"../docs/\"]}, \"shell\": {\"workingDirectory\": \"~/project\"}}");
    put("docs/a", "");
    put("Büro 1/b", "found\n");
    ok("mkdir -p ~/.config/scopeshelf/launchers; ln -s ~/dotfiles/work.json " WORK_FILE);
    const char *edit = "EDITOR=false scopeshelf edit work ~/docs . ~/'Büro 1':ro --block .env "
                       "-e A=b --allow-host a.test --memory 1G --no-ask";
    ok(edit);
    ok("cp " WORK_FILE " ~/first; ls -li ~/dotfiles >~/listing");
    ok(edit);
    ok("cmp " WORK_FILE " ~/first && ls -li ~/dotfiles | cmp - ~/listing && test -L " WORK_FILE);
    assert_contains(ok("ls -l ~/dotfiles/work.json"), "-rw-r--r--");
    prints("grep -c 'docs\\|project\\|schema\\|/bin/true' " WORK_FILE, "4\n");
    assert_string_equal(allowed("work", "touch ~/docs/a; cat ~/'Büro 1'/b; echo $A"), "found\nb\n");
    ok("scopeshelf edit work ~/docs:ro");
    refused("work", "touch ~/docs/a");
    ok("scopeshelf edit work ~/docs");
    allowed("work", "touch ~/docs/a");
}

TEST(edit_refuses_what_new_refuses_and_changes_nothing)
{
    ok("scopeshelf new work . && cp " WORK_FILE " ~/before");
    const char *const cases[][2] = {{"~/absent", "no such file"},
                                    {"~", "whole home"},
                                    {"~/.ssh:ro", "it is blocked"},
                                    {"--enable shh", "Did you mean --enable ssh?"},
                                    {"--no-network --allow-host a.test", "network"},
                                    {".:ro", "working folder"},
                                    {"--block \"$(printf 'a\\377')\"", "not UTF-8"},
                                    {"docs", "A path needs a slash"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        autofree char *script = xasprintf("scopeshelf edit work -e A=b %s", cases[i][0]);
        fails(script, 125, cases[i][1]);
    }
    fails("chmod a-w " WORK_FILE "; scopeshelf edit work -e A=b", 125, "permission denied");
    ok("cmp " WORK_FILE " ~/before");
}

TEST(edits_at_the_same_time_all_arrive)
{
    prints("scopeshelf new work . --quiet; for i in 1 2 3 4 5 6 7 8; do "
           "scopeshelf edit work -e V$i=x --quiet & done; wait; grep -c '\"V' " WORK_FILE,
           "8\n");
}
