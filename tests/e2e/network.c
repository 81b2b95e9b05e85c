/* The gate with real clients, against test hosts in a network of the tests' own; see system.h. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define API ". --allow-host api.example.test"
#define CURL "curl -sS -m 20 --cacert cert.pem "
#define PYTHON(code) "python3 -c 'import os, socket, sys\n" code "'"

static const char *const entrances[] = {CURL, CURL "--proxytunnel ",
                                        CURL "--socks5-hostname ${HTTP_PROXY#http://} ",
                                        CURL "--noproxy '*' "};

static void reaches(const char *start, const char *url, const char *expected)
{
    for (size_t i = 0; i < COUNT(entrances); i++) {
        autofree char *act = xasprintf("%s%s", entrances[i], url);
        assert_string_equal(allowed(start, act), expected);
    }
}

static void never_reaches(const char *start, const char *url)
{
    autofree char *outside = xasprintf(CURL "%s | grep hello && : >~/seen", url);
    ok(outside);
    for (size_t i = 0; i < COUNT(entrances); i++) {
        autofree char *act =
            xasprintf("! %s--noproxy '%s' -f %s", entrances[i], i == 3 ? "*" : "", url);
        allowed(start, act);
    }
    prints("cat ~/seen", "");
}

LINUX_TEST(every_entrance_reaches_an_allowed_host_however_it_is_spelled)
{
    start_hosts();
    reaches(API, "http://api.example.test/", "hello api.example.test\n");
    reaches(API, "https://api.example.test/", "hello api.example.test\n");
    reaches(API, "-o /dev/null -w %{http_code} http://API.example.test./", "200");
    reaches(". --allow-host Bücher.example.test.", "http://xn--bcher-kva.example.test/",
            "hello xn--bcher-kva.example.test\n");
    reaches(". --allow-host '*.example.test:8080'", "http://api.example.test:8080/",
            "hello api.example.test:8080\n");
    reaches(". --allow-host 198.51.100.1:8080", "http://198.51.100.1:8080/",
            "hello 198.51.100.1:8080\n");
    reaches(". --allow-host private.example.test", "http://private.example.test/",
            "hello private.example.test\n");
}

LINUX_TEST(no_entrance_reaches_anything_else_and_why_agrees)
{
    const char *const cases[][2] = {
        {API, "other.test"},
        {API, "api.example.test:8080"},
        {API, "api.example.test.other.test"},
        {". --allow-host '*.example.test'", "evilexample.test"},
        {API, "198.51.100.1"},
        {". --allow-host loop.example.test", "loop.example.test"},
        {". --allow-host localhost", "localhost"},
        {API, "127.0.0.1"},
        {". --allow-host '*.example.test'", "private.example.test"},
        {"denying .", "api.example.test"},
        {"denying .", "other.test"},
    };
    start_hosts();
    put_launcher(
        "denying",
        "{\"network\": {\"mode\": \"filter\", \"allow\": [\"api.example.test\", \"other.test\"],"
        "\"deny\": [\"*.example.test\", \"198.51.100.1\"]}}");
    for (size_t i = 0; i < COUNT(cases); i++) {
        autofree char *url = xasprintf("http://%s/", cases[i][1]);
        never_reaches(cases[i][0], url);
        autofree char *outside = xasprintf("scopeshelf why %s %s", cases[i][1], cases[i][0]);
        autofree char *inside =
            xasprintf("scopeshelf run %s -- scopeshelf why %s", cases[i][0], url);
        fails(outside, 1, "this host is blocked");
        fails(inside, 1, "this host is blocked");
    }
    assert_contains(allowed(API, "scopeshelf why API.example.test."),
                    "network.allow: api.example.test (command line)");
}

LINUX_TEST(nothing_leaves_by_udp_or_dns)
{
    const char *act = PYTHON(
        "socket.socket(type=socket.SOCK_DGRAM).sendto(bytes(12) + b\"leak\", (\"198.51.100.1\", 53))");
    start_hosts();
    ok("getent hosts leak.test; grep -q leak ~/seen");
    refused(API, act);
    eventually("grep -q \"leak'\" ~/seen && : >~/seen");
    allowed(API, "! getent hosts leak.test && ! getent hosts leak.api.example.test && ! " CURL
                 "-f http://leak.test/ && ! scopeshelf why leak.test");
    prints("cat ~/seen", "");
}

LINUX_TEST(a_refusal_says_how_to_allow_the_host_and_is_shown_once)
{
    start_hosts();
    const char *said = allowed(API, "curl -si http://other.test:8080/");
    assert_contains(said, "scopeshelf: network blocked: other.test:8080\nHTTP/1.1 403");
    assert_contains(said, "start with --allow-host other.test:8080\n");
    assert_contains(allowed(API " --lang de", "curl -s http://other.test/"),
                    "Netzwerk blockiert: other.test\nKeine Regel");
    prints(
        "scopeshelf run " API
        " -- sh -c 'curl -s https://other.test/; getent hosts other.test; curl -sf http://other.test/; :'",
        "scopeshelf: network blocked: other.test\nscopeshelf: this was blocked:\n"
        "  other.test; to allow it, add --allow-host other.test\n");
}

LINUX_TEST(each_request_on_a_reused_connection_gets_its_own_verdict)
{
    start_hosts();
    prints(
        "scopeshelf run " API
        " --allow-host api.example.test:8080 -- curl -s -w '%{http_code} %{num_connects}\\n' -H 'Host: other.test' "
        "http://api.example.test/chunks http://api.example.test/ http://api.example.test:8080/ http://other.test/ 2>&1 | grep -v -e ^scopeshelf -e allow-host",
        "abc\n200 1\nhello api.example.test\n200 0\nhello api.example.test:8080\n200 0\n403 0\n");
    ok("! grep other.test ~/seen");
}

#define RAW(request)                                                                                    \
    PYTHON(                                                                                             \
        "s = socket.create_connection(os.environ[\"HTTP_PROXY\"][7:].split(\":\")); s.sendall(" request \
        ")\n"                                                                                           \
        "print(s.makefile().read())")

LINUX_TEST(bodies_upgrades_and_bad_requests)
{
    start_hosts();
    ok("head -c 9000000 /dev/urandom >big && cp big ~/www && sha256sum <big | cut -c-64 >sum");
    allowed(
        API, CURL
        "--data-binary @big http://api.example.test/ | cmp - sum && " CURL
        "-H Transfer-Encoding:chunked --data-binary @big http://api.example.test/ | cmp - sum && " CURL
        "-I http://api.example.test/big http://api.example.test/big && " CURL
        "http://api.example.test/big | cmp - big");
    assert_contains(
        allowed(
            API,
            RAW("b\"GET http://api.example.test/upgrade HTTP/1.1\\r\\nUpgrade: echo\\r\\n\\r\\nabc\\n\"); s.shutdown(1")),
        "\nABC\n");
    ok(": >~/seen");
    assert_contains(
        allowed(
            API,
            RAW("b\"POST http://api.example.test/ HTTP/1.1\\r\\nContent-Length: 1\\r\\nTransfer-Encoding: chunked\\r\\n\\r\\n\"")),
        "400 Bad");
    assert_contains(
        allowed(API, RAW("b\"GET http://api.example.test@other.test/ HTTP/1.1\\r\\n\\r\\n\"")),
        "400 Bad");
    assert_contains(
        allowed(API, RAW("b\"GET http://api.example.test/ HTTP/1.1\\r\\nA: \" + b\"a\" * 99999")),
        "may have 64 KiB");
    prints("cat ~/seen", "");
    assert_contains(
        allowed(". --allow-host api.example.test:9", "curl -s http://api.example.test:9/"),
        "cannot reach api.example.test:9: connection refused");
}

LINUX_TEST(node_python_and_npm_work_unconfigured)
{
    start_hosts();
    assert_string_equal(
        allowed(
            API " -e NODE_EXTRA_CA_CERTS=cert.pem -e SSL_CERT_FILE=cert.pem",
            "node -e 'fetch(\"https://api.example.test/\").then(r => r.text()).then(t => process.stdout.write(t))' 2>/dev/null && " PYTHON(
                "import urllib.request; sys.stdout.write(urllib.request.urlopen(\"https://api.example.test/\").read().decode())")),
        "hello api.example.test\nhello api.example.test\n");
    put("package/package.json", "{\"name\": \"tiny\", \"version\": \"1.0.0\"}");
    put("www/tiny",
        "{\"name\": \"tiny\", \"dist-tags\": {\"latest\": \"1.0.0\"}, \"versions\": {\"1.0.0\": {\"name\": \"tiny\","
        "\"version\": \"1.0.0\", \"dist\": {\"tarball\": \"https://api.example.test/tiny.tgz\"}}}}");
    ok("tar -C ~ -czf ~/www/tiny.tgz package");
    allowed(
        API,
        "npm install --no-audit --no-update-notifier --cafile cert.pem --registry https://api.example.test/ tiny && test -d node_modules/tiny");
}

LINUX_TEST(git_clones_over_http_and_ssh)
{
    start_hosts();
    ok("git init -q ~/source && cd ~/source && touch a && git add a && git -c user.name=a -c user.email=a@example.test commit -qm a && "
       "git clone -q --bare . ~/www/a.git && git -C ~/www/a.git update-server-info");
    allowed(API, "git clone -q http://api.example.test/a.git by-http && test -e by-http/a");

    /* Dropbear, because installing OpenSSH's server would start it on the developer's machine. */
    ok("ssh-keygen -qt ed25519 -N '' -f key && mkdir ~/www/.ssh && cp key.pub ~/www/.ssh/authorized_keys && "
       "dropbearkey -t ed25519 -f ~/host-key && echo \"git:x:1000:1000::$HOME/www:/bin/sh\" >~/passwd");
    background("exec " ON_MACHINE(
        "--unshare-user --uid 1000 --gid 1000 --die-with-parent --ro-bind ~/passwd /etc/passwd") "/usr/sbin/dropbear -F -E -s -r ~/host-key -P ~/pid 2>/dev/null");
#define CLONE                                                                                      \
    "GIT_SSH_COMMAND='ssh -F none -i key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null' git clone -q git@api.example.test:a.git $(mktemp -d -p .)"
    eventually(CLONE);
    allowed(API ":22", CLONE);
    assert_contains(allowed(API, "! " CLONE), "network blocked: api.example.test:22");
}

#define MIRROR ". --allow-host api.example.test:7000"

#define DATABASE PYTHON("socket.create_connection((\"api.example.test\", 7000))")

LINUX_TEST(a_direct_connection_to_another_port_is_explained)
{
    start_hosts();
    assert_string_equal(allowed(MIRROR, DATABASE), "");
    assert_contains(allowed(API, "! " DATABASE), "add --allow-host api.example.test:PORT");
    assert_contains(allowed(". --allow-host other.test", "! " DATABASE),
                    "add --allow-host api.example.test, with :PORT");
}

LINUX_TEST(a_supervisor_that_lags_behind_the_gate_gives_the_same_hints)
{
    start_hosts();
    put("project/job", "touch up; until [ -e go ]; do sleep 0.01; done\n" DATABASE
                       " && getent ahostsv4 other.test >connected\n");
    background("echo $$ >~/pid; exec scopeshelf run " MIRROR
               " --allow-host other.test -- sh job 2>said");
    eventually("test -e up && kill -STOP $(cat ~/pid) && touch go");
    eventually("test -s connected && ! pgrep -f '^sh job$'");
    ok("kill -CONT $(cat ~/pid)");
    eventually("scopeshelf log --json | grep '\"exit\"'");
    prints("cut -d, -f1 said", "scopeshelf: other.test was looked up\n");
}

LINUX_TEST(half_close_back_pressure_and_urgent_data)
{
    start_hosts();
    allowed(
        MIRROR,
        PYTHON(
            "import threading\n"
            "s = socket.create_connection((\"api.example.test\", 7000)); s.setblocking(False); sent = b\"\"\n"
            "while len(sent) < 1 << 27 and __import__(\"select\").select([], [s], [], 0.2)[1]:\n"
            "    part = os.urandom(1 << 20); sent += part[:s.send(part)]\n"
            "assert len(sent) < 1 << 27; s.setblocking(True); s.shutdown(socket.SHUT_WR)\n"
            "assert s.makefile(\"rb\").read() == sent + b\"end\\n\"\n"
            "s = socket.create_connection((\"api.example.test\", 7000)); s.sendall(b\"a\"); assert s.recv(1) == b\"a\"\n"
            "s.send(b\"b\", socket.MSG_OOB); s.sendall(b\"c\"); s.shutdown(socket.SHUT_WR)\n"
            "assert s.makefile().read() == \"bcend\\n\""));
    ok(": >~/seen");
    allowed(MIRROR, "bash -c 'echo last words >/dev/tcp/api.example.test/7000'");
    eventually("grep echo ~/seen");
}

LINUX_TEST(an_upload_that_outlasts_its_sandbox_arrives_whole)
{
    start_hosts();
    allowed(
        API ":7001",
        PYTHON(
            "import select\n"
            "s = socket.create_connection((\"api.example.test\", 7001)); s.setblocking(False); sent = 0\n"
            "while select.select([], [s], [], 0.2)[1]: sent += s.send(bytes(1 << 20))\n"
            "print(\"slow\", sent, file=open(\"sent\", \"w\"))"));
    eventually("touch ~/www/go && grep -xf sent ~/seen");
}

LINUX_TEST(a_client_can_retry_on_a_stale_connection_and_finds_ipv4_configured)
{
    start_hosts();
    assert_string_equal(
        allowed(API, CURL "http://api.example.test/once http://api.example.test/once"),
        "once\nonce\n");
    allowed(API " --allow-host [2001:db8::1]", "getent ahostsv4 api.example.test");
}

#define GATE "$(pgrep -f \"^$ROOT/bin/scopeshelf --gate-stage\")"

LINUX_TEST(a_thousand_connections_at_once_arrive_whole_in_little_memory)
{
    start_hosts();
    put("project/many.py",
        "import os, resource, socket, time\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))\n"
        "all = [(socket.create_connection(('api.example.test', 7000)), os.urandom(40000)) for _ in range(1000)]\n"
        "for s, data in all: s.sendall(data)\n"
        "for s, data in all: assert s.recv(len(data), socket.MSG_WAITALL) == data\n"
        "open('whole', 'w'); time.sleep(600)\n");
    background("exec scopeshelf run " MIRROR " -- python3 many.py");
    eventually("test -e whole");
    ok("awk '/VmHWM/ { print; small = $2 < 32 * 1024 } END { exit !small }' /proc/" GATE "/status");
}

LINUX_TEST(dead_ipv6_and_a_slow_lookup_hold_nobody_up)
{
    start_hosts();
    reaches(". --allow-host both.example.test:6000", "http://both.example.test:6000/",
            "hello both.example.test:6000\n");
    reaches(". --allow-host [2001:db8::1]:6000", "-g http://[2001:db8::1]:6000/",
            "hello [2001:db8::1]:6000\n");
    reaches(". --allow-host both.example.test", "http://both.example.test/",
            "hello both.example.test\n");
    background(
        "exec scopeshelf run . --allow-host '*.example.test' -- sh -c 'for i in 1 2 3 4 5 6 7 8; do (curl -s http://slow$i.example.test/; touch late) & done;"
        "until [ -e go ]; do sleep 0.01; done; curl -s http://api.example.test/ >quick; sleep 600'");
    eventually("grep -q slow8 ~/seen && touch go");
    eventually("grep -q hello quick");
    ok("test ! -e late");
}

LINUX_TEST(a_company_proxy_comes_after_the_filter_and_its_password_stays_outside)
{
#define COMPANY "export https_proxy=http://me:p%40ss@private.example.test:3128/; "
    start_hosts();
    prints(COMPANY "scopeshelf run " API " -- sh -c '" CURL
                   "http://api.example.test/ https://api.example.test/; " CURL
                   "--noproxy \\* https://api.example.test/;" CURL
                   "-f http://other.test/; env | grep p%40ss; :' 2>/dev/null",
           "from the proxy\nhello api.example.test\nhello api.example.test\n");
    prints("grep -c ^company ~/seen; grep -c other ~/seen; grep -c '^web.*Basic' ~/seen; :",
           "3\n0\n0\n");
    prints(COMPANY "NO_PROXY=a,.example.test scopeshelf run " API
                   " -- curl -s http://api.example.test/",
           "hello api.example.test\n");
    const char *said = ok("HTTP_PROXY=me:wrong@private.example.test:3128 scopeshelf run " API
                          " -- curl -s http://api.example.test/");
    assert_contains(said, "answers with status 407");
    assert_lacks(said, "Basic");
    fails("HTTPS_PROXY=socks5://me:s3cret@a:1 scopeshelf run " API " -- true", 125,
          "cannot go through the proxy in HTTPS_PROXY\n");
}

LINUX_TEST(the_gate_is_confined_and_its_death_closes_the_network)
{
    start_hosts();
    Window *window = window_open("exec scopeshelf shell " API);
    see(window, "Network only to: api.example.test");
    enter(window, "curl http://api.example.test/");
    see(window, "hello api.example.test");
    prints("grep -E '^(Seccomp|NoNewPrivs|CapEff):' /proc/" GATE "/status",
           "CapEff:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2\n");
    ok(": >~/seen; kill -KILL " GATE);
    enter(window, "curl http://api.example.test/ || curl --noproxy '*' http://api.example.test/");
    see(window, "the network gate has ended");
    prints("cat ~/seen", "");
}

LINUX_TEST(the_gate_ends_with_its_supervisor_and_starts_without_ipv6)
{
    start_hosts();
    background("echo $$ >pid; exec scopeshelf run " API " -- sh -c 'touch up; sleep 600'");
    eventually("test -e up && test -n \"" GATE "\" && kill -KILL $(cat pid)");
    eventually("test -z \"" GATE "\"");
    without_ipv6();
    reaches(API " --publish 3000 --host-port 7000", "http://api.example.test/",
            "hello api.example.test\n");
}
