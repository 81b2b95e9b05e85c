/* The PTY: nobody should be able to tell that it is there. */
#include <signal.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/support/screen.h"

static const char *const shells[] = {"zsh", "bash", "fish"};

static void give_plain_prompts(void)
{
    put(".zshrc", "PS1='> '\n");
    put(BASH_STARTUP_FILE, "PS1='> '\n");
    put(".config/fish/config.fish", "set fish_greeting; function fish_prompt; echo -n '> '; end\n");
}

/* macOS lists PENDIN among the modes, which the kernel sets and clears by itself. */
static void assert_same_modes(const char *first, const char *second)
{
    autofree char *script = xasprintf(
        "modes() { sed 's/lflag=20*\\(...:\\)/lflag=\\1/' $1; }; test -s %s && test $(modes %s) = $(modes %s)",
        first, first, second);
    ok(script);
}

static void assert_modes_kept(Window *window)
{
    see_prompt(window, OUTER_PROMPT);
    enter(window, "stty -g >after");
    assert_same_modes("before", "after");
}

static Window *open_outer_noting_modes(void)
{
    give_plain_prompts();
    Window *window = window_open_outer();
    enter(window, "stty erase ^H; stty -g >before");
    return window;
}

TEST(job_control_affects_only_the_job)
{
    give_plain_prompts();
    put("project/job",
        "#!/usr/bin/env python3\nimport os, signal, time\n"
        "signal.signal(signal.SIGCONT, lambda *_: os.write(1, b'woken\\n'))\nprint('running')\nwhile True: time.sleep(0.02)\n");
    for (size_t i = 0; i < COUNT(shells); i++) {
        autofree char *script = xasprintf("exec scopeshelf shell . --shell %s", shells[i]);
        Window *window = window_open(script);
        see_prompt(window, MARK "> ");
        type(window, "./job\r");
        see(window, "running\n");
        type(window, "\032");
        see_prompt(window, MARK "> ");
        type(window, "fg\r");
        see(window, "woken\n");
        type(window, "\003");
        see(window, "KeyboardInterrupt");
        see_prompt(window, MARK "> ");
        type(window, "exit 5\r");
        assert_int_equal(window_wait(window), 5);
    }
}

TEST(a_command_that_traps_ctrl_c_keeps_its_status)
{
    put("project/trap",
        "#!/bin/sh\ntrap 'exit 9' INT\necho ready >&2\nwhile :; do sleep 0.05; done\n");
    const char *const scripts[] = {"exec scopeshelf run . -- ./trap",
                                   "exec scopeshelf run . -- ./trap </dev/null"};
    for (size_t i = 0; i < COUNT(scripts); i++) {
        Window *window = window_open(scripts[i]);
        see(window, "ready");
        type(window, "\003");
        assert_int_equal(window_wait(window), 9);
    }
}

TEST(ctrl_c_ends_the_calling_script_too)
{
    put("project/loop",
        "#!/bin/bash\nfor i in 1 2; do scopeshelf run . -- sh -c \"echo round $i; exec sleep 600\"; done\n");
    Window *window = open_outer_noting_modes();
    type(window, "./loop\r");
    see(window, "round 1");
    type(window, "\003");
    assert_modes_kept(window);
    assert_lacks(screen(window), "round 2");
}

TEST(keys_on_a_terminal_that_is_not_the_controlling_one_spare_the_caller)
{
    Window *window = window_open(
        "exec python3 -c 'import subprocess, sys; subprocess.run(sys.argv[1:], start_new_session=True)' "
        "sh -c 'scopeshelf run . -- sh -c \"echo ready; exec sleep 600\"; echo status $?'");
    see(window, "ready");
    type(window, "\003");
    see(window, "status 130");
}

TEST(overlapping_runs_leave_the_terminal_as_it_was)
{
    put("project/overlap",
        "#!/bin/sh\nmkfifo first second\n"
        "(scopeshelf run . -- sh -c 'echo >first; read x <second' </dev/tty; touch over) &\n"
        "read x <first\n"
        "scopeshelf run . -- sh -c 'echo one; echo two; echo >second; until test -e over; do sleep 0.01; done'\n");
    Window *window = open_outer_noting_modes();
    enter(window, "./overlap");
    see(window, "\none\ntwo\n");
    assert_modes_kept(window);
}

TEST(a_resize_reaches_the_program_with_its_pixels)
{
    put("project/size",
        "#!/usr/bin/env python3\nimport fcntl, os, signal, struct, termios, time\n"
        "def show(*_): os.write(1, b'(%d, %d, %d, %d)\\n' % struct.unpack('4H', fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8))))\n"
        "signal.signal(signal.SIGWINCH, show)\nshow()\nwhile True: time.sleep(0.02)\n");
    const char *const scripts[] = {"exec scopeshelf run . -- ./size",
                                   "exec scopeshelf run . -- ./size </dev/null"};
    for (size_t i = 0; i < COUNT(scripts); i++) {
        Window *window = window_open(scripts[i]);
        see(window, "(40, 100, 0, 0)");
        resize(window, 30, 120, 960, 480);
        see(window, "(30, 120, 960, 480)");
        resize(window, 30, 120, 1920, 960);
        see(window, "(30, 120, 1920, 960)");
    }
}

TEST(a_full_screen_program_redraws_on_resize)
{
    Window *window = window_open(
        "exec scopeshelf run . -- vim -u NONE -N -c 'set ls=2 stl=%{&lines}x%{&columns}'");
    see(window, "\n40x100\n");
    resize(window, 24, 80, 0, 0);
    see(window, "\n24x80\n");
}

TEST(typeahead_reaches_the_first_prompt)
{
    give_plain_prompts();
    ok("mkfifo gate");
    for (size_t i = 0; i < COUNT(shells); i++) {
        autofree char *script =
            xasprintf("read go <gate; exec scopeshelf shell . --shell %s", shells[i]);
        Window *window = window_open(script);
        type(window, "echo early''bird\recho unfini");
        see(window, "unfini");
        ok("echo >gate");
        see(window, "earlybird\n");
        see_prompt(window, MARK "> echo unfini");
    }
}

TEST(an_end_of_file_typed_ahead_stays_one)
{
    ok("mkfifo gate");
    Window *window = window_open("read go <gate; exec scopeshelf run . -- sh -c 'cat >got'");
    type(window, "line\r\004");
    see(window, "line");
    ok("echo >gate");
    assert_int_equal(window_wait(window), 0);
    prints("cat got", "line\n");
}

TEST(a_large_paste_arrives_whole)
{
    autobuffer paste = {0};
    for (int line = 1; line <= 2000; line++)
        buffer_printf(&paste, "%078d\r", line);
    Window *window = window_open("exec scopeshelf run . -- sh -c 'echo ready; tee got'");
    see(window, "ready");
    type(window, paste.data);
    type(window, "\004");
    assert_int_equal(window_wait(window), 0);
    ok("seq -f %078g 2000 | cmp - got");
}

TEST(output_is_complete_and_nothing_is_added)
{
    Window *bare = window_open("seq 30000; printf '\\033[31mred\\033[0m'");
    Window *wrapped =
        window_open("scopeshelf run . -- sh -c \"seq 30000; printf '\\033[31mred\\033[0m'\"");
    Window *shared = window_open("scopeshelf run . -- echo one line </dev/null");
    assert_int_equal(window_wait(bare) + window_wait(wrapped) + window_wait(shared), 0);
    assert_true(strcmp(transcript(bare), transcript(wrapped)) == 0);
    assert_string_equal(transcript(shared), "one line\r\n");
}

TEST(the_terminals_modes_are_copied_in)
{
    Window *window = open_outer_noting_modes();
    enter(window, "scopeshelf run . -- sh -c 'stty -g >inside'");
    assert_same_modes("before", "inside");
    assert_modes_kept(window);
}

TEST(a_killed_full_screen_program_leaves_a_clean_prompt)
{
    put("project/messy",
        "#!/bin/sh\nprintf '\\033[?1049h\\033[?1000;1006h\\033[?25l'; stty raw -echo; kill -KILL $$\n");
    Window *control = window_open("./messy");
    window_wait(control);
    assert_true(has_odd_modes(control));

    Window *window = open_outer_noting_modes();
    enter(window, "echo earlier''-output; scopeshelf shell . <<<./messy");
    assert_false(has_odd_modes(window));
    type(window, "scopeshelf shell .\r");
    see_prompt(window, MARK "> ");
    type(window, "./messy; exit\r");
    assert_modes_kept(window);
    assert_false(has_odd_modes(window));
    see(window, "earlier-output");
}

TEST(a_signal_to_scopeshelf_restores_the_terminal)
{
    const char *const signals[][2] = {
        {"TERM", "status 143"}, {"HUP", "status 129"}, {"ABRT", "status 134"}};
    for (size_t i = 0; i < COUNT(signals); i++) {
        Window *window = open_outer_noting_modes();
        /* Under sh, because bash restores the modes itself after a job dies of a signal. */
        type(
            window,
            "sh -c 'ulimit -c 0; sh -c \"echo \\$\\$ >pid; exec scopeshelf shell .\"; echo status $?'\r");
        see_prompt(window, MARK "> ");
        autofree char *script = xasprintf("kill -%s $(cat pid)", signals[i][0]);
        ok(script);
        see(window, signals[i][1]);
        assert_modes_kept(window);
    }
}

TEST(run_suspends_and_resumes_like_a_plain_job)
{
    Window *window = open_outer_noting_modes();
    type(window,
         "scopeshelf run . -- sh -c 'echo rea\"\"dy; read line; stty size; echo \"got $line\"'\r");
    see(window, "ready");
    type(window, "\032");
    see(window, "Stopped");
    assert_modes_kept(window);
    resize(window, 35, 90, 0, 0);
    type(window, "fg\r");
    see_raw(window, true);
    type(window, "more\r");
    see(window, "35 90\ngot more\n");
    assert_modes_kept(window);
}

TEST(in_the_background_it_leaves_the_terminal_alone)
{
    Window *window = open_outer_noting_modes();
    enter(window, "scopeshelf run . -- echo from''-behind & wait $!");
    see(window, "from-behind\n");
    enter(window, "scopeshelf run . -- sh -c 'read line; echo \"got $line\"' & wait $!; jobs");
    see(window, "Stopped");
    assert_modes_kept(window);
    type(window, "fg\r");
    see_raw(window, true);
    type(window, "it\r");
    see(window, "got it\n");
    assert_modes_kept(window);
}

TEST(piped_to_less_the_keys_go_to_less)
{
    Window *window = open_outer_noting_modes();
    type(window, "scopeshelf run . -- seq 100000 | less\r");
    see(window, "\n39\n:");
    type(window, " ");
    see(window, "\n78\n:");
    type(window, "q");
    assert_modes_kept(window);
}

TEST(a_piped_command_gets_the_keyboard_when_it_wants_it)
{
    Window *window = open_outer_noting_modes();
    type(window, "seq 1000 | scopeshelf run . -- less\r");
    see(window, "\n39\n:");
    type(window, "G");
    see(window, "1000\n(END)");
    type(window, "q");
    assert_modes_kept(window);

    put("project/poll",
        "#!/usr/bin/env python3\nimport select, time\nprint('polling', flush=True)\n"
        "while not select.select([0], [], [], 0)[0]: time.sleep(0.01)\nprint(input())\n");
    type(window, "scopeshelf run . -- ./poll | tr a-z A-Z\r");
    see(window, "POLL");
    type(window, "shout\r");
    see(window, "\nSHOUT\n");
    assert_modes_kept(window);
}

/* Succeeds while a process of the sandbox is left. */
#define FIND_PROCESSES                                                                             \
    BY_SYSTEM("grep -las \"MARKED=$ROOT\" /proc/[0-9]*/environ | grep .",                          \
              "{ cd /; /usr/sbin/lsof -t -a -d cwd ~/project | grep .; }")

TEST(closing_the_window_leaves_nothing_behind)
{
    give_plain_prompts();
    put("project/stubborn", "#!/bin/sh\ntrap '' HUP TERM\nexec sleep 600\n");
    put("project/tidy",
        "#!/bin/sh\ntrap 'touch saved; exit' HUP\ntouch up\nwhile :; do sleep 0.05; done\n");
    Window *window = window_open("exec scopeshelf shell . -e MARKED=$ROOT");
    see_prompt(window, MARK "> ");
    /* On macOS, a process that leaves the session survives. */
    type(window, BY_SYSTEM("setsid ", "") "./stubborn & ./tidy & tail -f file\r");
    see(window, "content");
    eventually("test -e up");
    ok(FIND_PROCESSES);
    assert_int_equal(window_close(window), 129);
    if (ON_MACOS)
        eventually("! " FIND_PROCESSES);
    else
        ok("! " FIND_PROCESSES " && ! grep \"$ROOT\" /proc/self/mountinfo");
    ok("test -e saved");
}

TEST(killing_scopeshelf_ends_the_sandbox)
{
    Window *window = window_open(
        "exec scopeshelf run . -e MARKED=$ROOT -- sh -c 'trap \"\" HUP; echo ready; sleep 600'");
    see(window, "ready");
    ok(FIND_PROCESSES);
    kill(window_leader(window), SIGKILL);
    window_wait(window);
    eventually("! " FIND_PROCESSES);
}

TEST(a_background_job_does_not_hold_up_the_exit)
{
    Window *window = window_open("exec scopeshelf run . -- sh -c 'trap \"\" HUP; yes & exit 4'");
    assert_int_equal(window_wait(window), 4);
}
