#include "tests/support/screen.h"

#define HOSTILE_LABEL "<a> & \\\"b\\\" \\\\(c) $(touch pwned)\\nExec=evil %f Büro"
#define HOSTILE_FOLDER "\"$ROOT/a 'b' \\\"c\\\" \\\\(d) \\$(touch pwned) \\$\\$ \\`e\\` %f\""
#define BUNDLE "~/Applications/'work (scopeshelf).app'/Contents"
#define SCRIPT BUNDLE BY_SYSTEM("/MacOS/start", "/Resources/start")
#define PROFILE "~/Library/Application*/iTerm2/DynamicProfiles/scopeshelf-work.json"
#define ENTRY "~/.local/share/applications/scopeshelf-work.desktop"

/* Makes the starters with a copy in a hostile place, and then turns the copy into a recorder. */
static void make_starters(void)
{
    put_launcher("work", "{\"name\": \"" HOSTILE_LABEL "\"}");
    put("recorder", "#!/bin/sh\necho \"$@\" >\"$HOME/called\"\n");
    ok("mkdir " HOSTILE_FOLDER " && cp $ROOT/bin/scopeshelf $ROOT/a*/ && for time in 1 2; do "
       "$ROOT/a*/scopeshelf starter work --dock --iterm --desktop || exit; done; cp ~/recorder $ROOT/a*/scopeshelf");
}

TEST(the_dock_starter_is_a_valid_bundle_that_opens_the_launcher)
{
    make_starters();
    ok(BY_SYSTEM("plistutil -o /dev/null -i ", "plutil -lint ") BUNDLE "/Info.plist");
    prints(
        "python3 -c 'import plistlib, sys; p = plistlib.load(open(sys.argv[1], \"rb\"));"
        "print(p[\"CFBundleName\"], p[\"CFBundleExecutable\"], *p[\"LSArchitecturePriority\"])' " BUNDLE
        "/Info.plist",
        "<a> & \"b\" \\(c) $(touch pwned)\\x0aExec=evil %f Büro " BY_SYSTEM(
            "start", "applet") " arm64 x86_64\n");
    prints(SCRIPT " && cat ~/called && ls", "open work\nfile\n");
}

LINUX_TEST(the_dock_starter_has_an_icon)
{
    make_starters();
    assert_contains(
        ok("icns2png -x " BUNDLE "/Resources/starter.icns >/dev/null && file starter*.png"),
        "PNG image data, 128 x 128, 8-bit/color RGBA");
}

TEST(the_dock_starter_shows_an_error_in_a_dialog)
{
    put_launcher("work", "{}");
    put("osascript", "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
    const char *shown =
        ok("scopeshelf starter work --dock && rm ~/.config/scopeshelf/launchers/* && "
           "sed 's|/usr/bin/osascript|~/osascript|' " SCRIPT " | sh");
    assert_contains(shown, "display alert");
    assert_contains(shown, "\n--\nscopeshelf: there is no launcher \"work\"");
}

TEST(the_iterm_profile_is_valid_and_its_command_survives_both_of_iterms_passes)
{
    make_starters();
    put("iterm.py",
        "import json, re, shlex, subprocess, sys\n"
        "[profile] = json.load(open(sys.argv[1]))['Profiles']\n"
        "assert profile['Custom Command'] == 'Yes' and profile['Guid'] == 'scopeshelf-work'\n"
        "assert '\\\\' not in profile['Badge Text'] and 'Büro' in profile['Badge Text']\n"
        "assert '$$' not in profile['Command'] and '\\\\' not in profile['Command'].replace('\\\\\\\\', '')\n"
        "subprocess.run(shlex.split(profile['Command'].replace('\\\\\\\\', '\\\\')), check=True)\n");
    prints(
        "for shell in bash zsh fish; do touch ~/.zshrc; SHELL=$(command -v $shell) python3 ~/iterm.py " PROFILE
        " >/dev/null 2>&1 && cat ~/called && rm ~/called; done; ls",
        "open work --here --hold\nopen work --here --hold\nopen work --here --hold\nfile\n");
}

LINUX_TEST(the_desktop_entry_is_valid_and_glib_runs_it)
{
    make_starters();
    prints("desktop-file-validate " ENTRY " && grep -c ^Exec= " ENTRY, "1\n");
    ok("gio launch " ENTRY);
    eventually("grep -x 'open work' ~/called");
    prints("ls", "file\n");
}

TEST(a_starter_carries_the_folders_that_the_dock_would_not_set)
{
    ok("export XDG_CONFIG_HOME=~/elsewhere XDG_STATE_HOME=~/state; scopeshelf new work . && scopeshelf starter work --dock");
    ok("grep \"env 'XDG_CONFIG_HOME=$HOME/elsewhere' 'XDG_STATE_HOME=$HOME/state' \" " SCRIPT);
}

TEST(starters_are_removed_singly_or_with_their_launcher)
{
    make_starters();
    prints(
        "scopeshelf starter work --iterm --remove 2>/dev/null; ls ~/Library/App*/iTerm2/DynamicProfiles",
        "");
    assert_contains(ok("scopeshelf starter work --iterm --remove"), "there is no");
    ok("test -e " ENTRY " && scopeshelf remove work && test ! -e " ENTRY " && test ! -e " BUNDLE);
    fails("scopeshelf starter work --dock", 125, "there is no launcher");
    fails("scopeshelf starter work", 125, "--dock, --iterm or --desktop");
}

TEST(a_starter_is_not_written_through_a_planted_link)
{
    put_launcher("work", "{}");
    prints("mkdir -p " BUNDLE "/MacOS && ln -s ~/secret " BUNDLE
           "/MacOS/start && scopeshelf starter work --dock 2>/dev/null; cat ~/secret",
           "classified\n");
}

TEST(a_starter_is_protected_in_a_grant)
{
    put_launcher("work", "{}");
    ok("scopeshelf starter work --dock --desktop");
    refused(". ~/Applications ~/.local/share", "echo >>" BY_SYSTEM(ENTRY, SCRIPT));
}

LINUX_TEST(link_takes_the_users_own_folder_and_overwrites_no_file)
{
#define NOT_OURS ON_MACHINE("--ro-bind ~/project /usr/local/bin")
    ok("test -d /usr/local/bin");
    assert_contains(ok(NOT_OURS "$ROOT/bin/scopeshelf link"), "~/.local/bin/scopeshelf leads to");
    ok("test ~/.local/bin/scopeshelf -ef $ROOT/bin/scopeshelf && ln -sf /nowhere ~/.local/bin/scopeshelf");
    assert_contains(ok(NOT_OURS "env PATH=/usr/bin $ROOT/bin/scopeshelf link"), "export PATH=");
    ok("test ~/.local/bin/scopeshelf -ef $ROOT/bin/scopeshelf && rm ~/.local/bin/scopeshelf && echo mine >~/.local/bin/scopeshelf");
    fails(NOT_OURS "scopeshelf link", 125, "is not a link");
    ok(ON_MACHINE("--bind ~/project /usr/local/bin") "scopeshelf link && test -L scopeshelf");
}
