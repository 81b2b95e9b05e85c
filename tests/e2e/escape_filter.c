/* The terminal filter, with real programs. */
#include <string.h>

#include "base/buffer.h"
#include "tests/support/screen.h"

typedef struct {
    const char *command;
    const char *first;
    const char *keys;
    const char *last;
} Scene;

static Window *showing(const char *prefix, const Scene *scene)
{
    autofree char *script = xasprintf("exec %s%s", prefix, scene->command);
    Window *window = window_open(script);
    see(window, scene->first);
    type(window, scene->keys);
    see(window, scene->last);
    return window;
}

static void compare(const Scene *scene)
{
    Window *plain = showing("env TMUX_TMPDIR=$ROOT ", scene);
    Window *filtered = showing("scopeshelf run . -- ", scene);
    see_alike(filtered, plain);
    window_close(filtered);
    window_close(plain);
}

TEST(programs_look_the_same_with_and_without_it)
{
    const Scene scenes[] = {
        {"vim -n -i NONE -u NONE -N -c 'syntax on' -c 'set encoding=utf-8 number' a.c", "content",
         ":vsplit\r:echo 'the' 'end'\r", "the end"},
        {"tmux -f tmux.conf new 'cat a.c; read x; printf \"\\033[1;35mthe\\033[m %s\" end; sleep 600'",
         "content", "\r", "the end"},
        {"less -R a.c", "content", "/content\rG:f", "lines 1-2"},
        {"sh -c 'exec fzf --border <a.c'", "2/2", "puts", "1/2"},
    };
    put("project/a.c", "#include <content>\nint main(void) { return puts(\"Büro ✜ 日本\"); }\n");
    put("project/tmux.conf",
        "set -g status-right ''\nset -g automatic-rename off\nset -g default-shell /bin/sh\nset -g destroy-unattached on\n");
    for (size_t i = 0; i < COUNT(scenes); i++)
        compare(&scenes[i]);
}

/* Its other screens have figures that change. */
LINUX_TEST(the_help_of_htop_looks_the_same_with_and_without_it)
{
    compare(&(Scene){"htop", "F1Help", "h", "Press any key to return."});
}

TEST(a_title_keeps_its_mark_and_the_clipboard_needs_its_feature)
{
#define PRINT " -- printf '\\033]2;mine\\a\\033]52;c;YQ==\\aend'"
    Window *window = window_open("scopeshelf run ." PRINT);
    window_wait(window);
    assert_string_equal(title(window), MARK "mine");
    assert_lacks(transcript(window), "]52");
    window = window_open("scopeshelf run . --enable clipboard" PRINT);
    window_wait(window);
    assert_contains(transcript(window), "\033]52;c;YQ==\a");
}

LINUX_TEST(an_endless_sequence_costs_the_supervisor_no_memory)
{
    Window *window = window_open(
        "echo $$ >pid; exec scopeshelf run . -- sh -c 'stty raw; printf \"\\033]0;\"; head -c 100000000 /dev/zero | tr \"\\0\" a;"
        "printf \"\\033[mthe end\"; sleep 600'");
    see(window, "the end");
    assert_true(strlen(transcript(window)) < 100);
    ok("awk '/VmHWM/ { print; small = $2 < 8 * 1024 } END { exit !small }' /proc/$(cat pid)/status");
}
