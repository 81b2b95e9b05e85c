/* The gate when descriptors run short, clients leave, and servers or lookups hang. */
#include "tests/support/fixtures.h"

#define GATE "$(pgrep -f \"^$ROOT/bin/scopeshelf --gate-stage\")"
#define GATE_HAS_CONNECTIONS(count) "test $(ls /proc/" GATE "/task | wc -l) = $((" #count " + 1))"
#define HELLO                                                                                      \
    "curl -fsS -m 20 http://api.example.test/ && curl -fsS -m 20 --noproxy \"*\" http://api.example.test/"

/* What the scripts below share. */
static void put_clients(void)
{
    put("project/clients.py",
        "import os, resource, socket, time\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)\n"
        "def proxy(request):\n"
        "    s = socket.create_connection(os.environ['HTTP_PROXY'][7:].split(':')); s.sendall(request.encode()); return s\n"
        "def get(url): return proxy(f'GET http://{url} HTTP/1.1\\r\\n\\r\\n')\n"
        "def tunnel(host): return proxy(f'CONNECT {host} HTTP/1.1\\r\\n\\r\\n')\n"
        "def wait_for(name):\n"
        "    while not os.path.exists(name): time.sleep(0.01)\n");
}

LINUX_TEST(the_gate_serves_and_ends_however_few_descriptors_it_has)
{
    start_hosts();
    put_clients();
    /* 500 names with 23 ports each, and more connections than the gate has descriptors for. */
    put("project/job.py", "from clients import *\n"
                          "for i in range(500): socket.gethostbyname(f'n{i}.example.test')\n"
                          "waiting = [get('api.example.test/') for _ in range(200)]\n"
                          "for s in waiting: assert b' 200 ' in s.recv(999); s.close()\n"
                          "assert os.system('" HELLO "') == 0\n"
                          "left_open = [get('api.example.test:7003/') for _ in range(200)]\n");
    assert_contains(
        ok("ulimit -n 256; scopeshelf run . --publish 3000 --allow-host api.example.test --allow-host api.example.test:7003 "
           "--allow-host '*.example.test' $(seq -f '--allow-host=*.example.test:%g' 9001 9020) -- python3 job.py"),
        "hello api.example.test\nhello api.example.test\n");
    ok("scopeshelf run . --allow-host a.test --publish 3000 -- true");
    eventually("test -z \"" GATE "\"");
}

LINUX_TEST(a_connection_ends_with_its_client_but_not_with_a_half_close)
{
    start_hosts();
    put_clients();
    put("project/job.py",
        "from clients import *\n"
        "inside = socket.create_server(('127.0.0.1', 3000))\n"
        "half = [get('api.example.test:7002/late'), socket.create_connection(('api.example.test', 7002))]\n"
        "half[1].sendall(b'GET /late HTTP/1.1\\r\\n\\r\\n')\n"
        "for s in half: s.shutdown(socket.SHUT_WR)\n"
        "leaving = [get('api.example.test:7003/'), get('api.example.test:7002/stalled'), tunnel('api.example.test:7003'),\n"
        "    proxy('POST http://api.example.test:7003/ HTTP/1.1\\r\\nContent-Length: 1\\r\\n\\r\\na\\r\\n'),\n"
        "    proxy('\\5\\1\\0\\5\\1\\0\\3\\20api.example.test\\33\\133'),\n"
        "    socket.create_connection(('api.example.test', 7003)), socket.create_connection(('127.0.0.1', 7003)),\n"
        "    get('[2001:db8::1]/'), tunnel('[2001:db8::1]:80')]\n"
        "open('up', 'w'); wait_for('leave')\n"
        /* With bytes unread, closing would be a reset, which is easier to notice. */
        "for s in leaving[1], leaving[2], leaving[4]: s.recv(999)\n"
        "for s in leaving: s.close()\n"
        "open('answers', 'wb').write(b''.join(s.makefile('rb').read()[-3:] for s in half))\n");
    put("www/stalled", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n");
    background(
        "exec scopeshelf run . --allow-host api.example.test:7002 --allow-host api.example.test:7003 "
        "--allow-host [2001:db8::1] --host-port 7003 --publish 3000 -- python3 job.py");
    eventually("test -e up && test $(grep -c held ~/seen) = 6 && grep stalled ~/seen");
    eventually(GATE_HAS_CONNECTIONS(11));
    fails("curl -sS -m 0.3 http://127.0.0.1:3000/", 28, "timed out");
    ok("touch leave");
    eventually(GATE_HAS_CONNECTIONS(2));
    ok("printf 'HTTP/1.1 200 OK\\r\\nContent-Length: 3\\r\\n\\r\\nabc' >~/late && mv ~/late ~/www");
    eventually("grep abcabc answers");
}

LINUX_TEST(lookups_that_hang_hold_up_no_other_host)
{
    start_hosts();
    put_clients();
    put("project/job.py",
        "from clients import *\n"
        "import select\n"
        "hanging = [get(f'slow{i}.example.test/') for i in range(300)]\n"
        "wait_for('go')\n"
        "assert os.system('" HELLO "') == 0 and not select.select(hanging, [], [], 0)[0]\n"
        "open('done', 'w')\n");
    background(
        "ulimit -n 1024; exec scopeshelf run . --allow-host '*.example.test' -- python3 job.py >/dev/null");
    /* Each lookup has a socket that is connected to port 53 of the test host. */
    eventually("test $(grep -c ' 016433C6:0035 01 ' /proc/net/udp) = 300");
    ok("touch go");
    eventually("test -e done");
}
