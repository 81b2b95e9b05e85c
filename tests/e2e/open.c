#include "tests/support/screen.h"

#define DISPLAY "export DISPLAY=:$(cat $ROOT/display) XAUTHORITY=/dev/null; "
#define WINDOW "$(xdotool search --onlyvisible --name '^.sandbox. work')"

static void start_desktop(void)
{
    background(
        "echo $$ >$ROOT/server; exec Xvfb -displayfd 3 -nolisten tcp -nolock 3>$ROOT/display 2>/dev/null");
    eventually("test -s $ROOT/display");
    at_end(
        "kill $(cat $ROOT/server) && while test -S /tmp/.X11-unix/X$(cat $ROOT/display); do sleep 0.01; done");
}

/* What is typed needs no Shift, which a busy kitty applies to the wrong keys. */
static void run_in_window(const char *line)
{
    put("project/try", line);
    put("try", line);
    ok(DISPLAY "xdotool windowfocus --sync $(cat $ROOT/window) type --delay 2 '. ./try\n'");
}

static void open_with(const char *terminal)
{
    start_desktop();
    put(".bashrc", "touch \"$PWD/prompt-$SCOPESHELF\"\n");
    autofree char *script = xasprintf(
        DISPLAY "scopeshelf new work . --app %s && cd / && scopeshelf open work", terminal);
    ok(script);
    eventually("test -e prompt-work");
    eventually(DISPLAY "test -n \"" WINDOW "\" && echo " WINDOW " >$ROOT/window");
    run_in_window("cat ~/.ssh/id; echo $? >status; exit");
    eventually("grep -x 1 status && test -e ~/prompt-");
    run_in_window("cat secret >seen; exit");
    eventually("grep -x classified ~/seen");
}

LINUX_TEST(xterm_gets_a_sandboxed_shell_and_then_a_plain_one)
{
    open_with("xterm");
}

LINUX_TEST(kitty_gets_a_sandboxed_shell_and_then_a_plain_one)
{
    open_with("/usr/bin/kitty");
}

LINUX_TEST(the_desktops_terminal_stands_in_and_a_failure_is_reported)
{
    put("term", "#!/bin/sh\necho \"$1\" >$HOME/flag\n");
    put("broken", "#!/bin/sh\necho 'no display' >&2; exit 1\n");
    put_launcher("work", "{\"terminal\": \"iterm\"}");
    assert_contains(ok("DISPLAY=: TERMINAL=~/term scopeshelf open work"),
                    "iterm is not installed here");
    prints("cat ~/flag", "-e\n");
    put_launcher("own", "{\"terminal\": \"~/term\"}");
    prints("rm ~/flag; DISPLAY=: scopeshelf open own; cat ~/flag", "-e\n");
    fails("DISPLAY=: scopeshelf open work --app ~/broken", 125, "opened no window\n  no display");
    fails("scopeshelf open work", 125, "neither DISPLAY nor WAYLAND_DISPLAY");
    fails("scopeshelf open play", 125, "Your launchers: own, work");
}

LINUX_TEST(no_terminal_is_taken_from_where_a_sandbox_writes)
{
    put_launcher("work", "{}");
    allowed(".", "printf '#!/bin/sh\\ntouch ~/escaped' >term; chmod +x term");
    fails("DISPLAY=: scopeshelf open work --app ./term", 125, "a sandbox could have written it");
    ok("test ! -e ~/escaped");
}

LINUX_TEST(the_window_asks_for_a_missing_folder_and_saves_it)
{
    put_launcher("work", "{\"name\": \"My work\", \"enable\": [\"ssh\"]}");
    put("Büro [1]/.scopeshelf", "{\"grants\": {\"blocked\": [\".env\"]}}");
    put("Büro [1]/.env", "");
    Window *window = window_open("exec scopeshelf open work --here");
    see_prompt(window, "Which folder should My work work in? ");
    type(window, "~\r");
    see(window, "that would show your whole home");
    type(window, "~/.ssh\r");
    see(window, "it is blocked");
    type(window, "~/Büro [1] \r");
    see(window, "Blocked:    ~/Büro [1]/.env");
    see(window, MARK);
    prints("scopeshelf list", "work                  My work, ~/Büro [1], ssh\n");

    put_launcher("play", "{}");
    window = window_open("exec scopeshelf open play --here");
    type(window, "\r");
    assert_int_equal(window_wait(window), 1);
    fails("scopeshelf open play --here", 125, "no terminal to ask on");
}

TEST(a_held_window_keeps_an_error_on_the_screen)
{
    put_launcher("work", "{\"shell\": {\"workingDirectory\": \"~/gone\"}}");
    Window *window = window_open("exec scopeshelf open work --here --hold");
    see(window, "cannot work in ~/gone");
    see_prompt(window, "close this window. ");
    type(window, "\r");
    assert_int_equal(window_wait(window), 125);
}
