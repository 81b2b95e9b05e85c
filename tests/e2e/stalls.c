/* `revoke` takes effect while the supervisor cannot get rid of what it has to write. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

/* It outlives the command, needs no terminal, and leaves the file `lost` once ~/data is gone. */
#define READER                                                                                     \
    "(trap '' HUP; touch up; while [ -e ~/data/a ]; do sleep 0.01; done; touch lost) <&- >&- 2>&- &\n"
#define AWAIT(file) "until [ -e " file " ]; do sleep 0.01; done\n"
#define RUN "exec scopeshelf run . ~/data -- sh script"

static void put_script(const char *script)
{
    put("data/a", "content\n");
    put("project/script", script);
}

/* Nothing ends the stall meanwhile, so a supervisor that waits for its end never answers. */
static void revoke_takes_effect(void)
{
    ok("test -e up && test ! -e lost");
    ok("scopeshelf revoke ~/data");
    eventually("test -e lost");
}

static Window *start_and_stall(const char *text)
{
    Window *window = window_open(RUN);
    see(window, text);
    eventually("test -e up");
    stall(window);
    ok("touch stalled");
    return window;
}

LINUX_TEST(nobody_reads_the_terminal)
{
    put_script(READER "echo ready\n" AWAIT("stalled") "yes & echo a >.envrc\n" AWAIT(
        "lost") "kill $!; echo the end\n");
    Window *window = start_and_stall("ready");
    eventually("scopeshelf log | grep 'changed the watched ~/project/.envrc'");
    revoke_takes_effect();
    assert_int_equal(window_wait(window), 0);
    assert_contains(transcript(window), "the end");
    assert_contains(transcript(window), "~/project/.envrc");
}

LINUX_TEST(nobody_reads_a_card)
{
    put_script(READER "scopeshelf request ~/secret:ro\n");
    Window *window = start_and_stall("Esc denies.");
    /* A new size makes the supervisor draw the card again. */
    resize(window, WINDOW_ROWS - 1, WINDOW_COLUMNS - 1, 0, 0);
    revoke_takes_effect();
    see(window, "Esc denies.");
    type(window, "\033");
    assert_int_equal(window_wait(window), 1);
}

/* The supervisor ends a request when it learns of the exit, which shows that it has. */
LINUX_TEST(the_command_has_exited_with_its_output_unwritten)
{
    put_script(READER
               "(trap '' HUP; scopeshelf request ~/secret:ro; touch exited) 2>/dev/null &\n" AWAIT(
                   "stalled") "seq 2000; exit 7\n");
    Window *window = start_and_stall("Esc denies.");
    eventually("test -e exited");
    revoke_takes_effect();
    assert_int_equal(window_wait(window), 7);
    assert_contains(transcript(window), "\n1999\r\n2000\r\n");
}

LINUX_TEST(standard_error_is_a_full_pipe)
{
    put_script(READER "until [ -e end ]; do echo a >>.envrc; sleep 0.01; done\n");
    put("project/fill.py", "import os\npipe = os.open('pipe', os.O_RDWR | os.O_NONBLOCK)\n"
                           "try:\n    while True:\n        os.write(pipe, b'\\n')\n"
                           "except BlockingIOError:\n    pass\n");
    ok("mkfifo pipe");
    background("exec 2<>pipe; python3 fill.py && " RUN);
    eventually("test -e up && scopeshelf log | grep 'changed the watched ~/project/.envrc'");
    revoke_takes_effect();
    ok("touch end; grep -m 1 '~/project/.envrc' pipe");
}

LINUX_TEST(another_process_holds_the_lock_of_the_log)
{
    put_script(READER AWAIT("end"));
    put("more/a", "content\n");
    background(RUN);
    eventually("test -e up && scopeshelf log | grep started");
    background("exec flock ~/.local/state/scopeshelf/log/*/*.jsonl sh -c 'touch locked; " AWAIT(
        "end") "'");
    eventually("test -e locked");
    ok("scopeshelf allow ~/more");
    revoke_takes_effect();
    assert_lacks(ok("scopeshelf log"), "~/data");
    ok("touch end");
    eventually("scopeshelf log | grep 'ended with status 0'");
    prints("scopeshelf log | grep -o -e 'was allowed .*' -e 'lost .*'",
           "was allowed ~/more\nlost ~/data\n");
}
