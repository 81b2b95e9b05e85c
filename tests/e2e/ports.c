/* What needs only the machine's loopback, and so runs on both systems. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define FILTER ". --allow-host example.test"
#define SERVE(address) "python3 -m http.server --bind " address " $(cat port) 2>/dev/null >&2"
#define FETCH "curl -fsS -m 20 http://localhost:$(cat port)/file"

static void choose_port(void)
{
    ok("python3 -c 'import socket; print(socket.create_server((\"127.0.0.1\", 0)).getsockname()[1])' >port");
}

static void serve_outside(void)
{
    choose_port();
    background("exec " SERVE("127.0.0.1"));
    eventually(FETCH);
}

TEST(a_host_port_opens_that_port_alone)
{
    serve_outside();
    refused(FILTER " --host-port 9", FETCH);
    assert_string_equal(allowed(FILTER " --host-port $(cat port)", FETCH), "content\n");
    ok("scopeshelf why localhost:$(cat port) " FILTER " --host-port $(cat port)");
    fails("scopeshelf why localhost:$(cat port) " FILTER, 1, "--host-port");
}

TEST(the_proxy_takes_http_connect_and_socks)
{
    serve_outside();
    const char *act = "for how in '' -p \"-x socks5h://${HTTP_PROXY#http://}\"; do "
                      "curl -fsS --noproxy '' $how http://127.0.0.1:$(cat port)/file || exit; done";
    assert_string_equal(allowed(". --allow-host 127.0.0.1:$(cat port)", act),
                        "content\ncontent\ncontent\n");
    refused(FILTER, "curl -fsS --noproxy '' http://127.0.0.1:$(cat port)/file");
}

/* The server stands in for a company's proxy, so no name is looked up. */
TEST(a_connection_waits_for_its_card_and_goes_through_the_company_proxy)
{
    choose_port();
    background(
        "exec python3 -c 'import socket, sys; s = socket.create_server((\"127.0.0.1\", int(sys.argv[1]))); open(\"ready\", \"w\")\n"
        "while c := s.accept()[0]: c.sendall(b\"HTTP/1.0 200 OK\\r\\n\\r\\nproxied \" + c.recv(9999).split()[1] + b\"\\n\"); c.close()' $(cat port)");
    eventually("test -e ready");
    Window *window = window_open("HTTP_PROXY=127.0.0.1:$(cat port) exec scopeshelf run " FILTER
                                 " -- curl -fsS http://example.test/a http://other.test/b");
    see(window, "1  Allow this host once");
    see(window, "Esc denies.");
    type(window, "1\r");
    assert_int_equal(window_wait(window), 0);
    see(window, "proxied http://example.test/a\nproxied http://other.test/b\n");
}

static void publish(const char *server)
{
    choose_port();
    background(server);
    eventually(FETCH " | grep content");
}

TEST(a_published_port_reaches_a_server_inside)
{
    publish("exec scopeshelf run " FILTER " --publish $(cat port) -- " SERVE("127.0.0.1"));
    if (!ON_MACOS)
        fails("scopeshelf run " FILTER " --publish $(cat port) -- touch ran", 125,
              "another program is listening there");
}

TEST(a_published_port_reaches_a_server_that_has_only_ipv6)
{
    if (sh("python3 -c 'import socket; socket.socket(socket.AF_INET6).bind((\"::1\", 0))'")
            .status != 0)
        skip();
    publish("exec scopeshelf run " FILTER " --publish $(cat port) -- " SERVE("::1"));
}

TEST(no_network_allows_no_port_and_no_host)
{
    serve_outside();
    ok("scopeshelf new work . --allow-host Example.test --host-port $(cat port) --publish 9");
    assert_contains(ok("scopeshelf dry work"),
                    "Network only to: example.test\n  Published ports: 9\n");
    refused("work --no-network", FETCH);
    fails("scopeshelf run . --no-network --publish 3000 -- true", 125, "the network is off");
    fails("scopeshelf run . --allow-host a.test --no-network -- true", 125, "the network is off");
    fails("scopeshelf run " FILTER " --publish 5 --host-port 5 -- true", 125,
          "both published and a host port");
    fails("scopeshelf run . --allow-host https://a.test/ -- true", 125, "write a host as");
}

TEST(the_blocked_line_waits_for_a_full_screen_program)
{
    put_launcher("work", "{\"network\": {\"mode\": \"filter\", \"ask\": false}}");
    Window *window = window_open("exec scopeshelf shell work .");
    see(window, "Network only to: no host yet");
    enter(window, "curl -sf http://first.test/");
    see(window, "\nscopeshelf: network blocked: first.test\ndone-1");
    type(window, "vim -u NONE -N file\r");
    see(window, "content\n~");
    type(
        window,
        ":call setline(1, 'status ' . system('curl -so /dev/null -w %{http_code} second.test'))\r");
    see(window, "status 403");
    assert_lacks(transcript(window), "blocked: second");
    type(window, ":q!\r");
    see(window, "\nscopeshelf: network blocked: second.test\n" MARK);
}

LINUX_TEST(ports_are_opened_and_closed_while_it_runs)
{
    serve_outside();
    start_sandbox(FILTER);
    fails_within(FETCH, "curl");
    ok("scopeshelf allow --host-port $(cat port)");
    assert_string_equal(within(FETCH), "content\n");
    fails("scopeshelf allow --publish $(cat port)", 125, "both published and a host port");
    ok("scopeshelf revoke --host-port $(cat port)");
    fails_within(FETCH, "curl");
    fails("scopeshelf allow --publish $(cat port)", 125, "another program is listening");

    choose_port();
    within(SERVE("127.0.0.1") " &");
    eventually_within(FETCH);
    ok("! " FETCH);
    fails("scopeshelf allow --host-port $(cat port)", 125, "another program is listening");
    prints("scopeshelf allow --publish $(cat port) 2>/dev/null && " FETCH, "content\n");
    ok("scopeshelf revoke --publish $(cat port) && ! " FETCH);
    fails("scopeshelf revoke --publish $(cat port)", 125, "is not open");
    fails("scopeshelf allow", 125, "an argument is missing");
}

LINUX_TEST(the_managed_policy_also_limits_later_ports_and_features)
{
    put_policy(
        "{\"network\": {\"mode\": \"filter\", \"hostPorts\": [9]}, \"forbid\": [\"kubectl\"]}");
    put(".kube/config", "token\n");
    background("exec " MANAGED(
        "sh -c 'scopeshelf run . -- sleep 300 & until scopeshelf allow --host-port 9; do sleep 0.05; done; "
        "(scopeshelf allow --host-port 10; scopeshelf allow --enable kubectl) 2>new; mv new said; wait'"));
    eventually("test -e said");
    assert_contains(ok("cat said"), "cannot open port 10");
    assert_contains(ok("cat said"), "is forbidden");
}

LINUX_TEST(a_server_that_listens_inside_is_named_once)
{
    Window *window = window_open("exec scopeshelf shell " FILTER);
    see(window, MARK);
    type(window, "python3 -m http.server 8123\r");
    see(window, "a server listens on port 8123 inside");
    see(window, "--publish");
    type(window, "\003");
    enter(window, "clear");
    type(window, "python3 -m http.server 8123 & python3 -m http.server 8124\r");
    see(window, "a server listens on port 8124 inside");
    assert_lacks(screen(window), "listens on port 8123");
    window_close(window);
}
