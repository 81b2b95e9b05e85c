/* Descriptors that are not the terminal. */
#include "tests/support/screen.h"

TEST(bytes_and_end_of_file_pass_exactly)
{
    const char *script =
        "head -c 5000000 /dev/urandom >~/data &&"
        "cat ~/data | scopeshelf run . -- cat | cmp - ~/data &&"
        "scopeshelf run . -- cat <~/data >~/copy && cmp ~/data ~/copy &&"
        "scopeshelf run . -- sh -c 'cat >&2' <~/data 2>&1 >/dev/null | cmp - ~/data";
    ok(script);
    assert_int_equal(window_wait(window_open(script)), 0);
}

TEST(each_descriptor_is_decided_by_itself)
{
    put("project/which",
        "#!/bin/sh\nfor fd in 0 1 2; do test -t $fd && s=${s}t || s=${s}p; done; echo $s >>seen\n");
    window_wait(window_open(
        "w='scopeshelf run . -- ./which'; $w; : | $w; $w | cat; $w 2>~/x; : | $w >~/x 2>&1"));
    prints("cat seen", "ttt\nptt\ntpt\nttp\nppp\n");
}

TEST(output_and_errors_keep_their_order_and_their_places)
{
    put("project/both",
        "#!/bin/sh\nfor i in $(seq 500); do echo out $i; echo error $i >&2; done\n");
    ok("./both >~/plain 2>&1; scopeshelf run . -- ./both >~/wrapped 2>&1; cmp ~/plain ~/wrapped");
    prints(
        "echo first >~/log; scopeshelf run . -- ./both >>~/log 2>~/errors; head -n 2 ~/log; head -n 2 ~/errors",
        "first\nout 1\nerror 1\nerror 2\n");
}

TEST(piped_input_that_the_command_does_not_read_is_left)
{
    prints("seq 3 | while read n; do scopeshelf run . -- echo $n; done", "1\n2\n3\n");
    prints("seq 3 | { scopeshelf run . -- sh -c 'read n'; cat; }", "2\n3\n");
}

/* On macOS, a redirected file is read ahead. */
LINUX_TEST(redirected_input_that_the_command_does_not_read_is_left)
{
    ok("seq 3 >~/lines");
    prints("while read n; do scopeshelf run . -- echo $n; done <~/lines", "1\n2\n3\n");
    prints("{ scopeshelf run . -- sh -c 'read n'; cat; } <~/lines", "2\n3\n");
}

TEST(pipes_on_higher_descriptors_work)
{
    prints("bash -c 'scopeshelf run . -- cat <(echo one) <(echo two)'", "one\ntwo\n");
    prints("scopeshelf run . -- sh -c 'echo three >&3' 3>&1 >/dev/null | cat", "three\n");
}

TEST(a_closed_reader_ends_the_writer)
{
    prints("bash -c 'scopeshelf run . -- yes | head -n 1; echo ${PIPESTATUS[0]}'", "y\n141\n");
    ok("yes | scopeshelf run . -- true");
}

TEST(a_dialogue_over_pipes_or_sockets_does_not_stall)
{
    put("project/talk.js",
        "const p = require('child_process').spawn('scopeshelf', ['run', '.', '--', 'cat']);\n"
        "let n = 0; p.stdin.write('x');\n"
        "p.stdout.on('data', () => ++n < 50 ? p.stdin.write('x') : p.stdin.end());\n"
        "p.on('close', status => console.log(n + ' ' + status));\n");
    prints("node talk.js", "50 0\n");
    put("project/talk.py",
        "from subprocess import PIPE, Popen\n"
        "with Popen(['scopeshelf', 'run', '.', '--', 'cat'], stdin=PIPE, stdout=PIPE, text=True) as p:\n"
        "    for n in 1, 2, 3: print(n, file=p.stdin, flush=True); print(p.stdout.readline(), end='')\n");
    prints("python3 talk.py", "1\n2\n3\n");
}

TEST(a_filter_that_outlives_the_command_still_delivers)
{
    prints("scopeshelf run . -- bash -c 'exec > >(sort -r); seq 3'", "3\n2\n1\n");
}

TEST(a_fifo_that_is_open_both_ways_is_read_once)
{
    prints(
        "mkfifo ~/fifo; exec 7<>~/fifo; echo a >&7; scopeshelf run . -- head -c 2 <&7; echo b >&7; head -c 2 <&7",
        "a\nb\n");
}

/* macOS has no /dev/full. */
LINUX_TEST(lost_output_is_reported)
{
    fails("scopeshelf run . -- echo text >/dev/full", 125, "no space left on the device");
}

TEST(closed_descriptors_do_no_harm)
{
    prints("scopeshelf run . -- sh -c 'cat; echo fine' <&- 2>&-", "fine\n");
}

TEST(signals_reach_the_command_without_a_terminal)
{
    put("project/trap",
        "#!/bin/sh\ntrap 'exit 3' TERM\ntrap 'touch reloaded' HUP\ntouch up\nwhile :; do sleep 0.05; done\n");
    background("scopeshelf run . -- ./trap & echo $! >pid; wait $!; echo $? >status");
    eventually("test -e up -a -s pid");
    ok("kill -HUP $(cat pid)");
    eventually("test -e reloaded");
    ok("kill -TERM $(cat pid)");
    eventually("grep -x 3 status");
}

TEST(an_ignored_signal_stays_ignored)
{
    prints("trap '' HUP; scopeshelf run . -- sh -c 'kill -HUP $$; echo alive'", "alive\n");
}

LINUX_TEST(the_command_inherits_signal_dispositions_unchanged)
{
    ok("trap '' HUP; test \"$(grep -E '^Sig(Ign|Blk)' /proc/self/status)\" ="
       " \"$(scopeshelf run . -- grep -E '^Sig(Ign|Blk)' /proc/self/status)\"");
}
