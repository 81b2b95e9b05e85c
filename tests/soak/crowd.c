#include <stdio.h>

#include "tests/soak/soak.h"

enum {
    SHELLS = 100
};

TEST(a_hundred_shells_run_at_once_and_share_a_history_and_a_log)
{
    keep_orphans();
    ok("git init -q; echo token >.env; scopeshelf new work . --no-ask --block .env --allow-host api.example.test");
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
            "curl -s api.example.test >/dev/null && ! cat ~/secret && ! grep token .env && touch held-%d",
            i);
        see(windows[i], MARK);
        enter(windows[i], line);
    }
    prints("ls held-* | wc -l; scopeshelf ps | grep -c work", "100\n100\n");

    /* Each has its guard, also past the user's limit on inotify. */
    ok("echo token >new; mv new .env");
    for (int i = 0; i < SHELLS; i++)
        enter(windows[i], "while grep -qs token .env; do sleep 0.01; done");
    for (int i = 0; i < SHELLS; i++)
        type(windows[i], "exit 0\r");
    for (int i = 0; i < SHELLS; i++)
        assert_int_equal(window_wait(windows[i]), 0);
    prints(
        "cat ~/.local/state/scopeshelf/history/launchers/work/*_history | grep -o 'held-[0-9]*' | sort -u | wc -l;"
        "scopeshelf log --json | grep -c '\"exit\"'",
        "100\n100\n");
}

/* The server never reads or closes, and the lookups never end, so only the gate can make room. */
TEST(clients_that_have_left_do_not_use_up_the_connections_of_the_gate)
{
    keep_orphans();
    start_hosts();
    put("project/job.py",
        "import os, resource, socket, time\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))\n"
        "def get(host):\n"
        "    s = socket.create_connection(os.environ['HTTP_PROXY'][7:].split(':'))\n"
        "    s.sendall(f'GET http://{host}/ HTTP/1.1\\r\\n\\r\\n'.encode()); return s\n"
        "for host in 'api.example.test:7003', 'slow.example.test':\n"
        "    all = [get(host) for _ in range(2048)]\n"
        "    try: assert not get('api.example.test').recv(1)\n"
        "    except ConnectionError: print('full')\n"
        "    for s in all: s.close()\n"
        "    print(get('api.example.test').recv(12).decode())\n"
        "    open('sweep', 'w')\n"
        "    while host.endswith('7003') and not os.path.exists('swept'): time.sleep(0.01)\n");
    background(
        "exec scopeshelf run . --allow-host api.example.test --allow-host api.example.test:7003 "
        "--allow-host slow.example.test -- python3 job.py >said");
    eventually(
        "test -e sweep && test $(ls /proc/$(pgrep -f \"^$ROOT/bin/scopeshelf --gate-stage\")/task | wc -l) = 1");
    ok("touch swept");
    eventually("test -s said && ! pgrep -f \"^$ROOT/bin/scopeshelf --gate-stage\"");
    prints("cat said", "full\nHTTP/1.1 200\nfull\nHTTP/1.1 200\n");
}
