/* Questions to the user, through a real PTY. */
#include <string.h>

#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define REQUEST "scopeshelf request ~/data/deep:ro"
#define FILTERED "shell . --allow-host api.example.test"
#define IMPATIENT "(curl -s http://other.test/ & until [ -e go ]; do sleep 0.01; done; kill $!)"

static Window *start(const char *arguments)
{
    put("data/deep/a", "content\n");
    autofree char *script = xasprintf("exec scopeshelf %s", arguments);
    return window_open(script);
}

static Window *start_shell(const char *arguments)
{
    Window *window = start(arguments);
    see(window, MARK);
    return window;
}

TEST(a_card_leaves_the_screen_as_it_was)
{
    const char *const cases[][3] = {
        {"env PS1='ready> ' bash --norc", "half a li", "\033[?2026l"},
        {"vim -n -i NONE -u NONE -N -c 'syntax on' -c 'set encoding=utf-8 number' a.c",
         ":vsplit\r:half a li", "\033[r\033[2J"},
        {"sh inline", "half a li", "\033[?2026l"},
        {"sh inline '\\033[>1u'", "half a li", "\033[<u"},
    };
    put("project/a.c", "#include <ready>\nint main(void) { return puts(\"Büro ✜ 日本\"); }\n");
    put("project/inline",
        "seq 60; printf \"$1\"'\\033[?25l\\033[?2004h\\033[35m╭──╮\\nready\\n╰──╯\\033[A\\033[4m'; exec cat\n");
    put("project/asker",
        "(until [ -e $1 ]; do sleep 0.01; done; rm $1; " REQUEST " 2>why) &\nshift; exec \"$@\"\n");
    for (size_t i = 0; i < COUNT(cases); i++) {
        Window *windows[2];
        for (size_t j = 0; j < COUNT(windows); j++) {
            autofree char *arguments = xasprintf("run . -- sh asker go%zu %s", j, cases[i][0]);
            windows[j] = start(arguments);
            see(windows[j], "ready");
            type(windows[j], cases[i][1]);
            see(windows[j], "half a li");
        }
        ok("rm -f why; touch go0");
        answer_card(windows[0], "~/data/deep (to read)", ESCAPE);
        see_alike(windows[0], windows[1]);
        assert_contains(transcript(windows[0]), cases[i][2]);
        eventually("grep 'the user has denied it' why");
        for (size_t j = 0; j < COUNT(windows); j++) {
            type(windows[j], "ne");
            see(windows[j], "half a line");
        }
        see_alike(windows[0], windows[1]);
        window_close(windows[1]);
        window_close(windows[0]);
    }
}

TEST(a_program_that_has_drawn_too_much_to_replay_is_asked_to_redraw)
{
    put("project/painter.py",
        "import os, signal, subprocess\n"
        "signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b'\\033[Hredrawn at %d ' % os.get_terminal_size()[0]))\n"
        "print('\\033[?1049h' + ('\\033[H' + 'x' * 50) * 22000, flush=True)\n"
        "subprocess.run('" REQUEST " 2>why', shell=True)\nos.read(0, 1)\n");
    Window *window = start("run . -- python3 painter.py");
    answer_card(window, "~/data/deep (to read)", ESCAPE);
    autofree char *expected = xasprintf("redrawn at %d", WINDOW_COLUMNS);
    see(window, expected);
    window_close(window);
}

LINUX_TEST(a_parent_is_offered_unless_it_is_home)
{
    Window *window =
        start("run . -- sh -c 'scopeshelf request ~/secret:ro; " REQUEST " && ls ~/data'");
    answer_card(window, "2  Deny, and ask nothing more", ESCAPE);
    answer_card(window, "2  Allow all of ~/data for this shell", "2\r");
    assert_int_equal(window_wait(window), 0);
    see(window, "\ndeep\n");
}

TEST(a_host_or_its_domain_can_be_saved)
{
    put_launcher("work", "{}");
    Window *window = start(
        "run work . --allow-host other.test -- sh -c 'scopeshelf request a.one.test && scopeshelf request a.two.test && scopeshelf request b.two.test'");
    see(window, "Without --allow-host, work has an open network");
    see(window, "Waiting for 1 s.");
    answer_card(window, "2  Allow this host, and save that in work", "2\r");
    answer_card(window, "4  Allow all of two.test, and save that in work", "4\r");
    assert_int_equal(window_wait(window), 0);
    assert_contains(ok("scopeshelf dry work . --allow-host other.test"),
                    "Network only to: a.one.test, two.test, *.two.test, other.test\n");
}

LINUX_TEST(an_allowed_path_appears_at_once_and_can_be_saved)
{
    put_launcher("work", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    Window *window = start_shell("shell work --no-ask");
    type(window,
         "cat ~/data/deep/a || { " REQUEST " && cat ~/data/deep/a; touch ~/data/deep/b; }\r");
    answer_card(window, "2  Allow this path, and save that in work", "2\r");
    see(window, "content\n");
    see(window, "Read-only file system");
    enter(window, "clear; scopeshelf scope");
    see(window, "~/data/deep");
    window_close(window);
    assert_string_equal(allowed("work", "cat ~/data/deep/a"), "content\n");
}

TEST(home_secrets_and_our_own_files_are_never_offered)
{
    const char *const paths[] = {"~",
                                 "~/..",
                                 "~/.ssh",
                                 "~/.ssh/id:ro",
                                 "~/.config/scopeshelf",
                                 "~/.local/state/scopeshelf/log:ro",
                                 "./.git/hooks",
                                 "./.env:ro",
                                 "./link:ro"};
    put_launcher("work", "{}");
    ok("git init -q && touch .env && ln -s ~/.ssh link");
    Window *window = start_shell("shell . --block .env");
    for (size_t i = 0; i < COUNT(paths); i++) {
        autofree char *line =
            xasprintf("clear; scopeshelf request %s; echo status $? of %zu\r", paths[i], i);
        autofree char *expected = xasprintf("status 1 of %zu", i);
        type(window, line);
        see(window, expected);
    }
    assert_null(strstr(transcript(window), "asks to"));
    window_close(window);
}

#define ASK_THRICE                                                                                 \
    "scopeshelf run . --allow-host api.example.test -- sh -c "                                     \
    "'" REQUEST "; scopeshelf request other.test; scopeshelf request www.example.test'"

LINUX_TEST(what_the_managed_policy_forbids_is_never_offered)
{
    put("data/deep/a", "content\n");
    put_policy(
        "{\"grants\": {\"blocked\": [\"~/data\"]}, \"network\": {\"allow\": [\"api.example.test\", \"www.example.test\"]}}");
    Window *window = window_open("exec " ASK_THRICE);
    answer_card(window, "~/data/deep (to read)", "1\r");
    answer_card(window, "  other.test", "1\r");
    answer_card(window, "Allow all of example.test", "1\r");
    assert_int_equal(window_wait(window), 0);

    window = window_open("exec " MANAGED(ASK_THRICE));
    answer_card(window, "  www.example.test", "1\r");
    assert_int_equal(window_wait(window), 0);
    const char *const offers[] = {"asks to read", "  other.test", "all of"};
    for (size_t i = 0; i < COUNT(offers); i++)
        assert_null(strstr(transcript(window), offers[i]));
}

TEST(three_denials_in_a_row_end_the_questions_and_an_allowance_starts_the_count_anew)
{
    Window *window = start(
        "run . --allow-host api.example.test -- sh -c 'for n in 1 2 3 4 5 6 7; do scopeshelf request h$n.test; done'");
    for (int n = 1; n <= 6; n++) {
        autofree char *subject = xasprintf("  h%d.test", n);
        answer_card(window, subject, n == 3 ? "1\r" : ESCAPE);
    }
    assert_int_equal(window_wait(window), 1);
    assert_contains(transcript(window), "nothing is asked for a minute");
    assert_contains(transcript(window), "too many questions");
}

LINUX_TEST(a_request_cannot_be_disguised)
{
    ok("mkdir ~/other \"$HOME/$(printf 'a\\033[2Kb')\" && echo private >~/other/a && ln -s ~/data/deep link");
    Window *window = start_shell("shell . --no-ask");
    type(window, "scopeshelf request ./link:ro; cat link/a ~/other/a ~/data/deep/a\r");
    see(window, "~/data/deep (to read)");
    ok("ln -sfn ~/other link");
    answer_card(window, "~/data/deep (to read)", "1\r");
    see(window, "content\n");
    assert_null(strstr(transcript(window), "private\r"));

    type(window, "clear; scopeshelf request ~/other:ro 2>/dev/null; echo status $?\r");
    see(window, "~/other (to read)");
    ok("mv ~/other ~/old && mkdir ~/other");
    answer_card(window, "~/other (to read)", "1\r");
    see(window, "status 1");

    type(window, "scopeshelf request ~/$'a\\e[2Kb':ro 2>/dev/null; echo control $?\r");
    answer_card(window, "[2Kb (to read)", ESCAPE);
    see(window, "control 1");
    assert_null(strstr(transcript(window), "a\033[2Kb"));
    window_close(window);
}

TEST(nothing_but_the_users_keys_answers_a_card)
{
    const char *const not_keys[] = {"\033]11;1\r\033\\", "\033P1$r1\r\033\\",
                                    "\033[200~1\r\033[201~", "x1\r", "\r"};
    put("project/inject.py",
        "import fcntl, termios\nfor key in b'1\\r':\n    fcntl.ioctl(open('/dev/tty'), termios.TIOCSTI, bytes([key]))\n");
    put("project/cheat",
        "(sleep 0.1; while :; do printf '\\033[6n\\033[c'; scopeshelf allow ~/data/deep:ro; python3 inject.py; sleep 0.05; done) 2>/dev/null &\n" REQUEST
        "; echo status $?; exec cat\n");
    Window *window = start("run . -- sh cheat 2>why");
    see(window, LISTENING);
    for (size_t i = 0; i < COUNT(not_keys); i++) {
        type(window, not_keys[i]);
        if (i + 1 < COUNT(not_keys))
            see(window, "One moment");
        see(window, LISTENING);
    }
    type(window, ESCAPE);
    eventually("grep 'the user has denied it' why");
    window_close(window);
    ok("! scopeshelf log | grep 'was allowed'");
}

LINUX_TEST(the_same_connection_carries_on_at_every_entrance)
{
    const char *const entrances[] = {"", "--proxytunnel", "--socks5-hostname ${HTTP_PROXY#http://}",
                                     "--noproxy '*'"};
    start_hosts();
    Window *window = start_shell(FILTERED);
    for (size_t i = 0; i < COUNT(entrances); i++) {
        autofree char *line = xasprintf(
            "clear; curl -sS %s http://other.test/ && echo done $((%zu))\r", entrances[i], i);
        autofree char *expected = xasprintf("hello other.test\ndone %zu", i);
        type(window, line);
        see(window, "Already open: api.example.test");
        answer_card(window, "1  Allow this host once", "1\r");
        see(window, expected);
    }
    type(window, "clear; for i in 1 2; do curl -s http://other.test/; done\r");
    answer_card(window, "2  Allow this host for this shell", "\033[B\033[B\r");
    see(window, "hello other.test\nhello other.test\n");
    window_close(window);
}

LINUX_TEST(a_denial_is_remembered_and_a_client_that_gives_up_is_shown)
{
    start_hosts();
    Window *window = start_shell(FILTERED);
    type(window,
         IMPATIENT "; read; curl -s http://other.test:80/ -o /dev/null -w 'code %{http_code}'\r");
    see(window, "wants to reach");
    ok("touch go");
    answer_card(window, "The program has given up waiting.", ESCAPE);
    see(window, "network blocked: other.test");
    type(window, "\r");
    see(window, "code 403");
    type(window, "exit\r");
    see(window, "other.test; to allow it, add --allow-host other.test");
    window_wait(window);
}

LINUX_TEST(a_flood_of_hosts_ends_with_one_answer)
{
    start_hosts();
    Window *window = start_shell(FILTERED);
    type(window, "curl -sfZ --parallel-immediate 'http://h[1-300].test/'; echo flood $((1+1))\r");
    answer_card(window, "Deny, and ask nothing more", "\033[A\r");
    see(window, "further refusals");
    enter(window, "true");
    assert_contains(transcript(window), "flood 2");
    window_close(window);
}

LINUX_TEST(with_asking_off_the_refusal_is_immediate)
{
    start_hosts();
    put_launcher("quiet", "{\"network\": {\"mode\": \"filter\", \"ask\": false}}");
    Window *window = start("run quiet . -- curl -sf http://other.test/");
    assert_int_equal(window_wait(window), 22);
    assert_null(strstr(transcript(window), "wants to reach"));
}

TEST(a_dragged_file_is_offered_as_a_copy)
{
    put("Desktop/Screen shot.png", "picture\n");
    autofree char *paste =
        xstrdup(ok("printf '\\033[200~%s\\033[201~' \"$HOME/Desktop/Screen\\\\ shot.png\""));
    Window *window = start_shell("shell .");
    type(window, "cat ");
    see_prompt(window, "cat ");
    type(window, paste);
    answer_card(window, "~/Desktop/Screen shot.png", "1\r");
    see(window, "Screen_shot.png");
    type(window, "\r");
    see(window, "\npicture\n");
    enter(window, "ls ~/Desktop");
    see(window, SAYS_HIDDEN);
    window_close(window);
}

LINUX_TEST(a_failed_run_can_be_repeated_with_a_host)
{
    start_hosts();
    put("project/fetch", "test -e go && exec curl -sf http://other.test/\n" IMPATIENT "; exit 1\n");
    Window *window = start("run . --allow-host api.example.test -- sh fetch");
    see(window, "wants to reach");
    ok("touch go");
    answer_card(window, "Run it again with these", "1\r");
    see(window, "hello other.test");
    assert_int_equal(window_wait(window), 0);
}

LINUX_TEST(a_failed_run_can_be_repeated_with_what_it_was_refused)
{
    Window *window = start("run . --watch --no-ask -- cat ~/data/deep/a");
    answer_card(window, "~/data/deep/a:ro", "1\r");
    assert_int_equal(window_wait(window), 0);
    see(window, "content\n");

    window = start("run . --watch --no-ask -- cat ~/data/deep/a");
    answer_card(window, "Run it again", ESCAPE);
    assert_int_equal(window_wait(window), 1);
}
