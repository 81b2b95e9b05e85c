/* Tools write to folders that are hidden or read-only, and only their own sandboxes see it. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define DATA "\"${XDG_DATA_HOME:-$HOME/.local/share}\""
#define STATE "\"${XDG_STATE_HOME:-$HOME/.local/state}\""
#define CONFIG "\"${XDG_CONFIG_HOME:-$HOME/.config}\""

TEST(an_unknown_tool_keeps_its_data_for_its_launcher_alone)
{
    put(".local/share/tool/notes", "the machine's\n");
    put_launcher("web", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    allowed("web", "for folder in " DATA " " STATE " " CONFIG "; do"
                   " mkdir $folder/tool && echo own >$folder/tool/notes || exit; done");
    assert_string_equal(allowed("web", "cat " DATA "/tool/* " STATE "/tool/* " CONFIG "/tool/*"),
                        "own\nown\nown\n");
    allowed(".", "test ! -e " DATA "/tool");
    allowed("web --read-only", "test ! -e " DATA "/tool");
    prints("cat ~/.local/share/tool/notes; ls ~/.config ~/.local/state | grep -c tool || true",
           "the machine's\n0\n");
    ok("scopeshelf remove web --history && test ! -e ~/.local/state/scopeshelf/private/launchers/web");
}

TEST(why_and_scope_name_the_place)
{
    put(".local/share/tool/notes", "");
    allowed(".", "mkdir " DATA "/tool && echo own >" DATA "/tool/notes");
    prints(
        "cat ~/$(scopeshelf why ~/.local/share/tool/notes . | sed -n 's/.* ~.\\(.*private.*\\)/\\1/p')",
        "own\n");
    assert_contains(allowed(".", "scopeshelf scope"), "Private:    ~/.config, ");
    prints("scopeshelf run . -- scopeshelf scope | awk 'END { print NR <= 8 }'", "1\n");
    assert_contains(allowed(".", "scopeshelf scope --verbose"),
                    "its writes are kept in ~/.local/state/");
}

LINUX_TEST(a_secret_folder_stays_blocked_while_its_tool_starts_afresh)
{
    put(".config/gcloud/token", "classified\n");
    refused(".", "cat ~/.config/gcloud/token");
    allowed(".", "mkdir ~/.config/gcloud && echo own >~/.config/gcloud/token");
    prints("cat ~/.config/gcloud/token", "classified\n");
    refused(".",
            "mkdir -p ~/.config/scopeshelf/launchers && touch ~/.config/scopeshelf/launchers/x");
}

LINUX_TEST(a_toolchain_shows_through_and_keeps_its_writes_private)
{
    put(".nvm/alias/default", "18\n");
    put(".nvm/old/file", "");
    allowed(".", "echo 20 >>~/.nvm/alias/default && rm -r ~/.nvm/old && mkdir ~/.nvm/new");
    assert_string_equal(allowed(".", "cat ~/.nvm/alias/default; ls ~/.nvm"),
                        "18\n20\nalias\nnew\n");
    prints("cat ~/.nvm/alias/default; ls ~/.nvm", "18\nalias\nold\n");
    ok("scopeshelf why ~/.nvm/alias/default . --json | grep -q 'writable.*true'");
    /* The clock of file times moves in steps. */
    eventually(
        "echo 22 >~/.nvm/alias/default && test $(scopeshelf run . -- cat ~/.nvm/alias/default | tr -d '\\n') = 22");
}

LINUX_TEST(what_the_user_makes_read_only_or_blocks_in_has_no_copy)
{
    put(".nvm/key", "classified\n");
    refused(". ~/.nvm:ro", "touch ~/.nvm/new");
    refused(". --block ~/.nvm/key", "grep classified ~/.nvm/key");
    refused(". --block ~/.nvm/later", "touch ~/.nvm/later");
    ok("mkdir -p ~/.config");
    refused(". ~/.config:ro", "touch ~/.config/new");
}

LINUX_TEST(two_sandboxes_of_one_launcher_both_keep_what_they_write)
{
    put(".nvm/versions/real", "");
    start_sandbox(".");
    eventually_within("touch ~/.nvm/versions/first ~/.local/share/first");
    allowed(".", "ls ~/.nvm/versions/first ~/.local/share/first && touch ~/.nvm/versions/second &&"
                 "rm ~/.nvm/versions/real && touch ~/.local/share/second");
    eventually_within("ls ~/.local/share/second && touch ~/.nvm/versions/third");
    stop_sandbox();
    eventually("test \"$(scopeshelf run . -- ls ~/.nvm/versions | xargs)\" = 'first second third'");
}

LINUX_TEST(a_change_outside_shows_in_a_running_shell)
{
    put(".nvm/alias", "18\n");
    Window *window = window_open("exec scopeshelf shell . --shell /bin/sh");
    see_prompt(window, "$ ");
    enter(window, "cat ~/.nvm/alias ~/.nvm/added");
    see(window, "18\n");
    ok("cd ~/.nvm && echo 20 >new && mv new alias && echo 22 >added");
    enter(window, "true");
    enter(
        window,
        "until cat ~/.nvm/alias ~/.nvm/added; do :; done 2>/dev/null | tail -n 2; touch ~/.nvm/x");
    see(window, "20\n22\n");
    type(window, "exit\r");
    assert_int_equal(window_wait(window), 0);
    assert_contains(screen(window), "what was written to ~/.nvm is kept for this sandbox only");
}

LINUX_TEST(what_a_sandbox_leaves_at_a_mount_point_neither_stops_nor_redirects_a_start)
{
    allowed(".",
            "ln -s ~/project ~/.config/tool && mkdir ~/.config/file && echo own >~/.config/folder");
    put(".config/tool/deep/settings", "real\n");
    put(".config/file", "real\n");
    put(".config/folder/file", "real\n");
    assert_string_equal(
        allowed(". ~/.config/tool/deep:ro ~/.config/file:ro ~/.config/folder:ro",
                "cd ~/.config && cat tool/deep/settings file folder/file folder.private-*"),
        "real\nreal\nreal\nown\n");
    ok("test ! -e deep");
    allowed(".", "cd ~/.config && test ! -e file && test ! -e folder && echo own >file");
    allowed(".", "chmod 0 ~/.config");
    allowed(".", "grep own ~/.config/file");
}

LINUX_TEST(a_live_grant_shows_the_real_folder_until_it_is_revoked)
{
    put(".config/tool/settings", "real\n");
    put(".local/share/uv/python/file", "real\n");
    start_sandbox(".");
    eventually_within("mkdir -p ~/.config/tool && echo own >~/.config/tool/settings");
    ok("scopeshelf allow ~/.config/tool:ro");
    eventually_within("grep real ~/.config/tool/settings");
    ok("scopeshelf revoke ~/.config/tool");
    eventually_within("grep own ~/.config/tool/settings");
    put(".config/other", "real\n");
    ok("scopeshelf allow ~/.config:ro && scopeshelf allow ~/.local:ro");
    eventually_within("grep real ~/.config/other ~/.local/share/uv/python/file &&"
                      "! touch ~/.config/new && ! touch ~/.local/share/uv/python/new");
}

#define REPOSITORY "~/.config/editor/plugin"

LINUX_TEST(a_grant_in_a_private_folder_cannot_be_moved_from_under_its_covers)
{
    ok("git init -q " REPOSITORY " && mkdir " REPOSITORY "/keys && echo classified >" REPOSITORY
       "/keys/a");
    start_sandbox(". " REPOSITORY " --block " REPOSITORY "/keys/a");
    eventually_within("! mv ~/.config/editor ~/.config/moved && ls " REPOSITORY);
    eventually_within(
        "(cd " REPOSITORY
        "/keys && touch ~/project/in && until [ -e ~/project/go ]; do sleep 0.01; done;"
        " mv a b; cat b; echo done) >seen 2>&1 &");
    eventually("test -e in");
    allowed(".", "rmdir " REPOSITORY " && touch go");
    eventually("grep done seen");
    ok("! grep classified seen && test -e " REPOSITORY "/keys/a");
}

TEST(a_launcher_can_name_another_folder)
{
    put(".tool/token", "classified\n");
    put_launcher("web", "{\"grants\": {\"privateData\": [\"~/.tool\", \"~/.other\", \"~/.ssh\"]},"
                        "\"shell\": {\"workingDirectory\": \"~/project\"}}");
    refused("web", "cat ~/.tool/token");
    refused("web", "cat ~/.ssh/id");
    if (!ON_MACOS) {
        allowed("web", "touch ~/.tool/a ~/.other/b ~/.ssh/c");
        allowed("web", "ls ~/.tool/a ~/.other/b ~/.ssh/c");
    }
    ok("test ! -e ~/.tool/a && test ! -e ~/.other && test ! -e ~/.ssh/c");
}
