#include <stdio.h>

#include "tests/soak/soak.h"

enum {
    SHELLS = 100
};

TEST(a_hundred_shells_run_at_once_and_share_a_history_and_a_log)
{
    keep_orphans();
    ok("git init -q; scopeshelf new work . --allow-host api.example.test");
    start_hosts();
    static const char *const shells[] = {"bash", "zsh"};
    put(".zshrc", "");
    Window *windows[SHELLS];
    for (int i = 0; i < SHELLS; i++) {
        autofree char *script = xasprintf("exec scopeshelf shell work --shell %s", shells[i % 2]);
        windows[i] = window_open(script);
    }
    for (int i = 0; i < SHELLS; i++) {
        autofree char *line = xasprintf(
            "curl -s api.example.test >/dev/null && ! cat ~/secret && ! touch .git/config && touch held-%d",
            i);
        see(windows[i], MARK);
        enter(windows[i], line);
    }
    prints("ls held-* | wc -l; scopeshelf ps | grep -c work", "100\n100\n");

    /* Each has its guard, also past the user's limit on inotify. */
    ok("git config user.name someone");
    for (int i = 0; i < SHELLS; i++)
        enter(windows[i], "while test -w .git/config; do sleep 0.01; done");
    for (int i = 0; i < SHELLS; i++)
        type(windows[i], "exit 0\r");
    for (int i = 0; i < SHELLS; i++)
        assert_int_equal(window_wait(windows[i]), 0);
    prints(
        "cat ~/.local/state/scopeshelf/history/launchers/work/*_history | grep -o 'held-[0-9]*' | sort -u | wc -l;"
        "scopeshelf log --json | grep -c '\"exit\"'",
        "100\n100\n");
}
