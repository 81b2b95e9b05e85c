/* The Dock's applet and the menu bar, against mocks of Apple's programs; see tests/standin. */
#include "tests/support/mocks.h"
#include "tests/support/screen.h"

#define BUNDLE "~/Applications/'work (scopeshelf).app'"
#define JOB "~/Library/LaunchAgents/local.scopeshelf.menu-bar.plist"
#define MENU                                                                                                                  \
    "python3 -c 'import json, plistlib, sys; print(json.dumps(plistlib.load(sys.stdin.buffer)[\"ProgramArguments\"]))' <" JOB \
    " >$ROOT/job && node ~/menu_bridge.js $ROOT/job"

static void furnish_applet(void)
{
    furnish();
    put("../../mocks/osacompile",
        RECORD(
            "osacompile") "mkdir -p \"$2/Contents/MacOS\" && touch \"$2/Contents/MacOS/applet\" \"$2/Contents/Info.plist\"\n");
    put("../../mocks/codesign",
        "#!/bin/sh\nfor last; do :; done; cd \"$last\" && find . -type f | sort >$ROOT/signed\n");
}

LINUX_TEST(the_dock_starter_is_an_applet_that_is_signed_once_it_is_whole)
{
    furnish_applet();
    ok("scopeshelf starter work --dock");
    prints("cat $ROOT/signed",
           "./Contents/Info.plist\n./Contents/MacOS/applet\n./Contents/Resources/start\n"
           "./Contents/Resources/starter.icns\n");
    assert_contains(ok(ARGUMENT("osacompile", 3)), "path to resource \"start\"");
    ok("grep -A1 CFBundleExecutable " BUNDLE "/Contents/Info.plist | grep '>applet<'");
    ok("sh " BUNDLE "/Contents/Resources/start && grep -q 'do script' $ROOT/osascript");
}

LINUX_TEST(without_an_applet_the_starter_is_a_script)
{
    const char *const broken[] = {"../../mocks/osacompile", "../../mocks/codesign"};
    for (size_t i = 0; i < COUNT(broken); i++) {
        furnish_applet();
        put(broken[i], "#!/bin/sh\necho no room >&2; exit 1\n");
        assert_contains(ok("scopeshelf starter work --dock"),
                        "has failed\n  no room\n  The starter is a script");
        prints("ls " BUNDLE "/Contents/MacOS", "start\n");
    }
}

static void install_menu(void)
{
    furnish();
    put("menu_bridge.js", embedded_text(support_files, "menu_bridge.js"));
    put("../../mocks/launchctl", "#!/bin/sh\necho \"$1 ${2%/*} ${3##*/}\" >>$ROOT/launchctl\n");
    ok("scopeshelf starter --menu-bar");
}

LINUX_TEST(the_menu_is_started_and_removed_through_launchd)
{
    install_menu();
    ok("plistutil -o /dev/null -i " JOB " && grep -q RunAtLoad " JOB);
    ok("scopeshelf starter --menu-bar --remove && test ! -e " JOB);
    prints("sed 's/ local.scopeshelf.menu-bar.plist//' $ROOT/launchctl",
           "bootout gui\nbootstrap gui\nbootout gui\n");
    put("../../mocks/launchctl", "#!/bin/sh\necho 'Domain does not support it' >&2; exit 125\n");
    fails("scopeshelf starter --menu-bar", 125, "Domain does not support it");
    fails("scopeshelf starter work --menu-bar", 125, "stands alone");
}

LINUX_TEST(a_click_opens_the_launcher_and_hostile_names_stay_text)
{
    install_menu();
    put_launcher(
        "odd",
        "{\"name\": \"'); $(touch pwned) \\\"`id`\\n\\u202e</string>\", \"shell\": {\"workingDirectory\": \"~/project\"}}");
    put_launcher("broken", "{");
    put("title", "'); $(touch pwned) \"`id`\ufffd\ufffd</string>");
    prints(
        MENU " \"$(cat ~/title)\"",
        "[>_]\nbroken (open:)\n'); $(touch pwned) \"`id`\ufffd\ufffd</string> (open:)\nwork (open:)\n--\nQuit (terminate:)\n");
    assert_contains(ok(ARGUMENT("osascript", -1)), "scopeshelf open odd --here\n");
    prints("ls", "file\n");
    ok("rm ~/.config/scopeshelf/launchers/*");
    assert_contains(ok(MENU), "No launchers yet\n");
}

LINUX_TEST(the_menu_shows_running_shells_and_waiting_cards)
{
    install_menu();
    put("a\"; b/file", "");
    Window *window = window_open("exec scopeshelf shell work");
    see(window, MARK);
    assert_contains(ok(MENU), "[1]\nwork (open:)\n--\nRunning\n work \u00b7 bash \u00b7 /dev/pts/");
    type(window, "$SCOPESHELF_SESSION/bin/scopeshelf request ~/'a\"; b:ro'\r");
    see(window, LISTENING);
    const char *menu = ok(MENU);
    assert_contains(menu, "[1!]\n");
    assert_contains(menu, "\n  A card waits: ~/a\"; b (to read)\n");
}

LINUX_TEST(the_menu_says_when_scopeshelf_is_gone)
{
    install_menu();
    ok("mkdir $ROOT/old && cp $ROOT/bin/scopeshelf $ROOT/old && $ROOT/old/scopeshelf starter --menu-bar && rm -r $ROOT/old");
    assert_contains(ok(MENU), "scopeshelf does not answer\n");
}
