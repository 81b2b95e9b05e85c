/* Further commands in a running sandbox. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define CONFINEMENT                                                                                \
    "readlink /proc/self/ns/*; grep -E \"^(Seccomp|NoNewPrivs|Cap|Uid|SigBlk)\" /proc/self/status; cat /proc/self/oom_score_adj /proc/self/cgroup; grep processes /proc/self/limits; ls /proc/self/fd"

TEST(a_command_gets_its_input_output_and_status)
{
    fails("scopeshelf join -- true", 125, "no sandbox is running");
    start_sandbox(". -e GIVEN=yes");
    within("echo shared >$TMPDIR/note");
    prints("echo in | LEAK=1 scopeshelf join -- sh -c 'cat - $TMPDIR/note; echo $GIVEN-$LEAK'",
           "in\nshared\nyes-\n");
    assert_int_equal(sh("scopeshelf join -- sh -c 'exit 7'").status, 7);
    fails("scopeshelf join -- no-such-program", 127, "command not found");
    ok("cat ~/secret");
    fails("scopeshelf join -- cat ~/secret", 1, SAYS_HIDDEN);
    prints(
        "mkdir sub && cd sub && scopeshelf join -- pwd | sed 's,.*/me/,,'; cd / && scopeshelf join -- pwd | sed 's,.*/me/,,'",
        "project/sub\nproject\n");
    prints("for i in 1 2 3 4 5 6; do scopeshelf join -- echo x & done | wc -l | tr -d ' '", "6\n");
    fails_within("scopeshelf join -- true", "only outside");
    assert_contains(ok("scopeshelf log"), "was joined in");
}

LINUX_TEST(it_is_confined_exactly_like_the_first)
{
    background(
        "exec scopeshelf run . --allow-host example.test --processes 200 -- sh -c '(" CONFINEMENT
        ") >first.new; mv first.new first; exec sleep 300'");
    eventually("test -e first");
    ok("scopeshelf join -- sh -c '(" CONFINEMENT
       ") >second' && grep 'Seccomp:.2' second && diff first second");
    fails("scopeshelf join -- sh -c 'ls /proc/$PPID/fd/3 && cat /proc/$PPID/environ'", 2,
          "Permission denied");
}

TEST(a_joined_shell_has_its_own_terminal_and_ends_with_the_sandbox)
{
    Window *first = window_open("exec scopeshelf shell .");
    see(first, MARK);
    Window *second = window_open("exec scopeshelf join");
    see(second, MARK);
    enter(second, "printf '\\033]52;c;YQ==\\a'; sleep 300 & kill -STOP $!; jobs; kill -KILL $!");
    assert_lacks(transcript(second), "\033]52");
    resize(second, 30, 90, 0, 0);
    enter(second, "stty size");
    see(second, "30 90\n");
    type(second, "echo sleeps''-now; sleep 300\r");
    see(second, "sleeps-now");
    eventually("pgrep -f '^sleep 300$'");
    type(second, "\003");
    enter(second, "true");
    type(second, "exit 3\r");
    assert_int_equal(window_wait(second), 3);

    second = window_open("exec scopeshelf join");
    see(second, MARK);
    window_close(second);
    Window *third = window_open("exec scopeshelf join");
    see(third, MARK);
    enter(first, "true");
    type(first, "exit 0\r");
    assert_int_equal(window_wait(first), 0);
    assert_int_not_equal(window_wait(third), 0);
    assert_false(has_odd_modes(third));
}

TEST(open_makes_a_window_in_tmux)
{
    put(".bashrc", "touch \"$PWD/prompt-$SCOPESHELF\"\n");
    at_end("tmux -S $ROOT/tmux kill-server");
    ok("scopeshelf new work . && tmux -S $ROOT/tmux new-session -d 'scopeshelf open work; touch ~/opened; sleep 300'");
    eventually("test -e prompt-work -a -e ~/opened");
    prints("tmux -S $ROOT/tmux list-windows | grep -c .", "2\n");
}

TEST(clipboard_copy_lets_a_program_copy_but_not_read)
{
    Window *window = window_open(
        "exec scopeshelf run . --enable clipboard-copy -- printf '\\033]52;c;YQ==\\a\\033]52;c;?\\a\\033]52;;?\\a\\033]52;c;Y;?\\a\\033]5522;type=read;Lg==\\a'");
    assert_int_equal(window_wait(window), 0);
    assert_contains(transcript(window), "\033]52;c;YQ==\a");
    assert_lacks(transcript(window), "?\a");
    assert_lacks(transcript(window), "]5522");
}
