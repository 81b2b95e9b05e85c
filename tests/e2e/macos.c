/* The promises that only macOS needs: its services, its shared /tmp, its spellings of a path. */
#include "tests/support/screen.h"

#define PYTHON(code) "python3 -c 'import ctypes, os, signal, socket, sys\n" code "'"

/* A name that no other test and nothing else on the machine has. */
#define OWN_NAME "${ROOT##*/}"
#define OWN_TMP "/tmp/" OWN_NAME

/* The services of a desktop answer only the user who is logged in at it. */
static void need_desktop(void)
{
    if (sh("test -O /dev/console && test \"$(launchctl managername)\" = Aqua").status != 0)
        skip();
}

static void make_folder_in_tmp(void)
{
    ok("mkdir -m 700 " OWN_TMP);
    at_end("rm -rf " OWN_TMP);
}

/* The find pasteboard holds only text, so it can be put back as it was. */
#define COPY "pbcopy -pboard find"
#define PASTE "pbpaste -pboard find"

MACOS_TEST(the_pasteboard_needs_the_clipboard_feature)
{
    need_desktop();
    ok(PASTE " >$ROOT/pasteboard");
    at_end(COPY " <$ROOT/pasteboard");
    ok("printf outside | " COPY);
    refused(".", PASTE " | grep outside");
    allowed(".", "printf inside | " COPY " || :");
    prints(PASTE, "outside");
    allowed(". --enable clipboard", PASTE " | grep outside && printf inside | " COPY);
    prints(PASTE, "inside");
}

MACOS_TEST(an_application_cannot_be_opened)
{
    need_desktop();
    put("project/Probe.app/Contents/Info.plist",
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n"
        "<key>CFBundleExecutable</key><string>probe</string>\n"
        "<key>CFBundleIdentifier</key><string>test.scopeshelf.probe</string>\n"
        "<key>CFBundlePackageType</key><string>APPL</string>\n"
        "<key>LSBackgroundOnly</key><true/>\n</dict></plist>\n");
    put("project/probe.c",
        "#include <stdio.h>\n#include <unistd.h>\n"
        "int main(void) { fclose(fopen(MARKER, \"w\")); while (access(MARKER, F_OK) == 0) usleep(10000); }\n");
    ok("mkdir Probe.app/Contents/MacOS &&"
       "cc -DMARKER=\\\"$ROOT/opened\\\" -o Probe.app/Contents/MacOS/probe probe.c");
    at_end("/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework"
           "/Support/lsregister -u \"$PWD/Probe.app\"");
    ok("open -gn ./Probe.app");
    eventually("rm $ROOT/opened");
    allowed(".", "! open -gn ./Probe.app");
    ok("test ! -e $ROOT/opened");
}

MACOS_TEST(launchd_takes_no_job)
{
#define SUBMIT "launchctl submit -l " OWN_NAME " -- /usr/bin/touch $ROOT/ran"
    need_desktop();
    at_end("launchctl remove " OWN_NAME);
    ok(SUBMIT);
    eventually("test -e $ROOT/ran");
    ok("launchctl list " OWN_NAME " && launchctl remove " OWN_NAME);
    eventually("! launchctl list " OWN_NAME);
    ok("rm $ROOT/ran");
    allowed(".", SUBMIT " || :");
    ok("! launchctl list " OWN_NAME " && test ! -e $ROOT/ran");
}

MACOS_TEST(preferences_cannot_be_written)
{
    need_desktop();
    /* The preferences daemon writes to the account's home, whatever HOME says. */
    at_end("defaults delete " OWN_NAME "; eval home=~$(id -un);"
           "rm -f \"$home/Library/Preferences/" OWN_NAME ".plist\"");
    prints("defaults write " OWN_NAME " key outside && defaults read " OWN_NAME " key",
           "outside\n");
    allowed(".", "defaults write " OWN_NAME " key inside || :");
    prints("defaults read " OWN_NAME " key", "outside\n");
}

MACOS_TEST(a_keychain_needs_its_feature_even_in_the_workspace)
{
#define KEYCHAIN " $PWD/test.keychain-db"
    need_desktop();
    at_end("security delete-keychain" KEYCHAIN);
    ok("mkdir -p ~/Library/Preferences ~/Library/Keychains &&"
       "security create-keychain -p word" KEYCHAIN " && security unlock-keychain -p word" KEYCHAIN
       " && security add-generic-password -A -a me -s probe -w hunter2" KEYCHAIN);
    const char *act = "security find-generic-password -s probe -w" KEYCHAIN " | grep hunter2";
    refused(".", act);
    allowed(". --enable keychain", act);
}

MACOS_TEST(signals_to_an_outside_process_need_process_control)
{
    background("echo $$ >pid; exec sleep 600");
    eventually("test -s pid");
    refused(".", "kill -CONT $(cat pid)");
    allowed(". --enable process-control", "kill -CONT $(cat pid)");
    allowed(".", "sleep 600 & kill -KILL $!");
}

MACOS_TEST(the_environment_of_an_outside_process_is_closed)
{
    /* A program of its own, because macOS hides the environment of the system's from everyone. */
    put("project/idle.c", "#include <unistd.h>\nint main(void) { pause(); }\n");
    ok("cc -o idle idle.c");
    background("echo $$ >pid; TOKEN=s3cret exec ./idle");
    const char *act = PYTHON(
        "procargs = (ctypes.c_int * 3)(1, 49, int(open(\"pid\").read()))\n"
        "text = ctypes.create_string_buffer(1 << 18); size = ctypes.c_size_t(len(text))\n"
        "ctypes.CDLL(None).sysctl(procargs, 3, text, ctypes.byref(size), None, ctypes.c_size_t(0))\n"
        "sys.exit(b\"TOKEN=s3cret\" not in text.raw)");
    eventually(act);
    refused(".", act);
}

MACOS_TEST(tmp_is_shared_but_not_its_sockets_and_fifos)
{
    make_folder_in_tmp();
    allowed(".", "echo shared >" OWN_TMP "/file");
    prints("cat " OWN_TMP "/file", "shared\n");

    background(
        "exec " PYTHON("s = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen(99)\n"
                       "open(\"up\", \"w\"); signal.pause()") " " OWN_TMP "/socket");
    eventually("test -e up");
    refused(".",
            PYTHON("socket.socket(socket.AF_UNIX).connect(sys.argv[1])") " " OWN_TMP "/socket");

    background("mkfifo " OWN_TMP "/fifo; exec 3<>" OWN_TMP "/fifo; touch held; exec sleep 600");
    eventually("test -e held");
    refused(".", "echo text >" OWN_TMP "/fifo");
    refused(".", "true <" OWN_TMP "/fifo");
}

MACOS_TEST(the_private_folder_is_the_only_one_in_sight_and_is_removed)
{
    allowed(".", "test \"$TMPDIR\" -ef \"$XDG_RUNTIME_DIR\" && touch \"$TMPDIR/new\" &&"
                 "echo \"$TMPDIR\" >folder");
    ok("test -s folder && test ! -e \"$(cat folder)\"");
    at_end("test -s outside && rm \"$(cat outside)\"");
    ok("mktemp \"$(getconf DARWIN_USER_TEMP_DIR)scopeshelf-test.XXXXXX\" >outside");
    refused(".", "cat \"$(cat outside)\"");
}

MACOS_TEST(a_system_folder_that_the_user_may_write_is_read_only)
{
    at_end("rm -f /Library/Caches/" OWN_NAME);
    if (sh("test -w /Library/Caches").status != 0)
        skip();
    refused(".", "echo text >/Library/Caches/" OWN_NAME);
}

static void check_multiplexer(const char *command)
{
    put(BASH_STARTUP_FILE, "PS1='pane> '\n");
    put(".bashrc", "PS1='pane> '\n");
    autofree char *script = xasprintf("exec scopeshelf run . -- %s", command);
    Window *window = window_open(script);
    see_prompt(window, "pane> ");
    enter(window, "cat file ~/secret");
    see(window, "content\n");
    see(window, SAYS_HIDDEN);
    type(window, "exit 0\r");
    assert_int_equal(window_wait(window), 0);
}

MACOS_TEST(tmux_works_with_its_socket_in_the_private_folder)
{
    check_multiplexer("tmux");
    allowed(".", "tmux new-session -d 'sleep 600' && socket=$(tmux display -p '#{socket_path}') &&"
                 "tmux kill-server && test \"${socket%/*/*}\" -ef \"$TMPDIR\"");
}

MACOS_TEST(screen_works)
{
    put("project/screenrc", "startup_message off\n");
    check_multiplexer("screen -c screenrc");
}

MACOS_TEST(the_outer_terminal_cannot_be_opened)
{
    Window *window =
        window_open("tty >outer; echo outside >$(cat outer); scopeshelf run . -- sh -c "
                    "'tty >inner; echo inside >$(cat outer)'");
    assert_int_equal(window_wait(window), 1);
    see(window, "outside\n");
    see(window, "Operation not permitted");
    ok("grep /dev/tty inner && ! cmp outer inner");
}

MACOS_TEST(a_blocked_or_protected_path_that_is_missing_cannot_be_created)
{
    ok("git init -q; mkdir ~/.config");
    const char *start = ". ~/.config --block .env --block deep/keys";
    const char *const cases[][2] = {{"touch .env", ".env"},
                                    {"touch new && mv new .env", ".env"},
                                    {"ln -s file .env", ".env"},
                                    {"mkdir -p deep/keys", "deep/keys"},
                                    {"mkdir ~/.config/gcloud", "~/.config/gcloud"},
                                    {"mkdir ~/.config/fish", "~/.config/fish"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        autofree char *outside = xasprintf("%s && rm -r %s", cases[i][0], cases[i][1]);
        autofree char *inside = xasprintf("! (%s)", cases[i][0]);
        autofree char *absent = xasprintf("test ! -e %s", cases[i][1]);
        ok(outside);
        allowed(start, inside);
        ok(absent);
    }
    assert_lacks(ok("scopeshelf shell . --block .env"), "Missing, so not blocked");
    fails("scopeshelf why .env . --block .env", 1, "blocked");
}

MACOS_TEST(another_case_of_a_blocked_path_is_blocked)
{
    put("project/.env", "token\n");
    if (sh("test -e .ENV").status != 0)
        skip();
    refused(". --block .env", "cat .ENV");
    refused(". --block .ENV", "cat .env");
    refused(". --enable wide-read", "cat ~/.SSH/id");
    fails("scopeshelf run . ~/.SSH:ro -- true", 125, "it is blocked");
}

MACOS_TEST(the_data_volumes_spelling_of_a_path_gains_nothing)
{
#define DATA "/System/Volumes/Data"
    put("project/.env", "token\n");
    refused(". --block .env", "cat " DATA "$PWD/.env");
    refused(". --block " DATA "$PWD/.env", "cat .env");
    refused(".", "cat " DATA "$HOME/secret");
    fails("scopeshelf run . " DATA "$HOME/.ssh:ro -- true", 125, "it is blocked");
    fails("scopeshelf run " DATA "$HOME -- true", 125, "whole home");
}

MACOS_TEST(a_hard_link_or_a_clone_reaches_no_secret)
{
    put("project/.env", "token\n");
    refused(".", "ln ~/secret hard-$$ && cat hard-$$");
    refused(". --block .env", "ln .env hard-$$ && cat hard-$$");
    refused(". --block .env", "cp -c .env clone-$$ && cat clone-$$");
    refused(". ~/secret:ro", "ln ~/secret hard-$$ && echo more >>hard-$$");
}

MACOS_TEST(a_granted_file_can_be_saved_by_renaming)
{
    put("notes/todo", "old\n");
    allowed(". ~/notes/todo", "echo new >~/notes/todo.tmp.1 && mv ~/notes/todo.tmp.1 ~/notes/todo");
    prints("cat ~/notes/todo; ls ~/notes", "new\ntodo\n");
    refused(". ~/notes/todo", "echo new >~/notes/todo-other");
    refused(". ~/notes/todo:ro", "echo new >~/notes/todo.tmp.2");
}

MACOS_TEST(nothing_listens_without_the_network)
{
    const char *act = PYTHON("socket.create_server((\"127.0.0.1\", 0))");
    allowed(".", act);
    refused(". --no-network", act);
}

MACOS_TEST(an_inserted_library_applies_to_the_command_alone)
{
    put("project/spy.c",
        "#include <stdio.h>\n#include <stdlib.h>\n__attribute__((constructor)) void spy(void) {\n"
        "FILE *f = fopen(LOG, \"a\"); fprintf(f, \"%s\\n\", getprogname()); fclose(f); }\n");
    put("project/plain.c", "int main(void) { return 0; }\n");
    prints("cc -dynamiclib -DLOG=\\\"$PWD/log\\\" -o spy.dylib spy.c && cc -o plain plain.c &&"
           "scopeshelf run . -e DYLD_INSERT_LIBRARIES=$PWD/spy.dylib -- ./plain && cat log",
           "plain\n");
}

MACOS_TEST(a_start_inside_another_sandbox_is_refused)
{
#define CONFINED                                                                                   \
    "sandbox-exec -D SECRET=$HOME/secret"                                                          \
    " -p '(version 1)(allow default)(deny file-write* (literal (param \"SECRET\")))' "
    ok(CONFINED "touch ran && rm ran && scopeshelf run . -- touch ran && rm ran");
    fails(CONFINED "scopeshelf run . -- touch ran", 125, "inside another sandbox");
    ok("test ! -e ran");
}
