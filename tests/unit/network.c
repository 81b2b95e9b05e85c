#include "wrapper/scope/network.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"
#include "wrapper/gate/confine.h"
#include "wrapper/gate/http.h"
#include "wrapper/gate/upstream_proxy.h"

static Target target(const char *text)
{
    Target parsed;
    if (!target_parse(text, &parsed))
        fail_msg("%s does not parse", text);
    return parsed;
}

/* Each entry is "+allowed", "-denied", or "=listed by the policy". */
static Scope filtering(const char *entries)
{
    autolist words = list_split(entries, " ");
    autoconfig config = {0};
    config_add(&config, KEY_NETWORK_MODE, "filter", (Origin){LAYER_LAUNCHER});
    EACH(word, &words)
        config_add(&config, **word == '-' ? KEY_DENY : KEY_ALLOW, *word + 1,
                   (Origin){**word == '=' ? LAYER_MANAGED : LAYER_LAUNCHER});
    Scope scope = {0};
    assert_true(network_resolve(&config, &scope, &(Error){0}));
    return scope;
}

TEST(a_host_has_one_spelling)
{
    const char *const same[][2] = {{"API.Example.test.:22", "api.example.test:22"},
                                   {"*.BÜCHER.test", "*.xn--bcher-kva.test"},
                                   {"[0:0::1]:80", "[::1]:80"},
                                   {"::ffff:127.0.0.1", "127.0.0.1"},
                                   {"a_b.test", "a_b.test"},
                                   {"ａ。test", "a.test"}};
    const char *const invalid[] = {
        "",          ".",          "a..b",         "a.test..",     "a.test:0",  "a.test:65536",
        "a.test:+1", "a b",        "a@b",          "**",           "a.*.b",     "*.10.0.0.1",
        "127.1",     "0x7f.0.0.1", "0x7f000001",   "2130706433",   "010.0.0.1", "127.0.0.1.",
        "[::1",      "[a.test]",   "[fe80::1%lo]", "１２７.0.0.1", "\xff.test"};
    for (size_t i = 0; i < COUNT(same); i++) {
        const Target parsed = target(same[i][0]);
        assert_made(target_format(&parsed), same[i][1]);
    }
    for (size_t i = 0; i < COUNT(invalid); i++)
        if (target_parse(invalid[i], &(Target){.port = 0}))
            fail_msg("%s parses", invalid[i]);
}

TEST(the_verdict_on_a_name)
{
    const struct {
        const char *rules;
        const char *host;
        HostOutcome outcome;
    } cases[] = {
        {"+a.test", "a.test:443", HOST_ALLOWED},
        {"+a.test", "a.test:22", HOST_UNLISTED},
        {"+a.test:22", "a.test:443", HOST_UNLISTED},
        {"+*.a.test", "c.b.a.test:80", HOST_ALLOWED},
        {"+*.a.test", "a.test:80", HOST_UNLISTED},
        {"+*.a.test", "evila.test:80", HOST_UNLISTED},
        {"+a.test", "\xd0\xb0.test:80", HOST_UNLISTED},
        {"+b.a.test:22 -*.a.test", "b.a.test:22", HOST_DENIED},
        {"+a.test -a.test:80", "a.test:443", HOST_ALLOWED},
        {"+*.localhost", "a.localhost:80", HOST_LOCAL},
        {"+a.test", "169.254.169.254:80", HOST_LOCAL},
        {"+169.254.169.254", "169.254.169.254:80", HOST_ALLOWED},
        {"+*.test =a.test", "a.test:80", HOST_ALLOWED},
        {"+*.test =a.test", "b.test:80", HOST_BEYOND_POLICY},
        {"+a.test =*.test:443", "a.test:443", HOST_ALLOWED},
        {"+a.test =*.test:443", "a.test:80", HOST_BEYOND_POLICY},
        {"=a.test", "a.test:80", HOST_UNLISTED},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        autoscope scope = filtering(cases[i].rules);
        const Target asked = target(cases[i].host);
        if (filter_decide(&scope.filter, &asked).outcome != cases[i].outcome)
            fail_msg("%s under %s", cases[i].host, cases[i].rules);
    }
}

TEST(the_verdict_on_the_address_that_a_name_leads_to)
{
    const struct {
        const char *addresses;
        HostOutcome exact;
        HostOutcome wildcard;
    } cases[] = {
        {"127.0.0.1 127.9.9.9 0.0.0.0 169.254.169.254 224.0.0.1 255.255.255.255 ::1 :: fe80::1 ::ffff:127.0.0.1 ::127.0.0.1 "
         "64:ff9b::7f00:1 2002:a9fe:a9fe::1 fd00:ec2::254 100.100.100.200",
         HOST_LOCAL, HOST_LOCAL},
        {"10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd12::1 64:ff9b::a00:1",
         HOST_ALLOWED, HOST_PRIVATE},
        {"198.51.100.1 172.32.0.1 172.15.0.1 100.128.0.1 2001:db8::1 127.0.0.7 10.0.0.7",
         HOST_ALLOWED, HOST_ALLOWED},
        {"198.51.100.9", HOST_DENIED, HOST_DENIED},
    };
    autoscope scope = filtering("+127.0.0.7 +10.0.0.7 -198.51.100.9");
    for (size_t i = 0; i < COUNT(cases); i++) {
        autolist texts = list_split(cases[i].addresses, " ");
        EACH(text, &texts) {
            Target address = target(*text);
            address.port = 443;
            if (filter_decide_address(&scope.filter, &address, false) != cases[i].exact ||
                filter_decide_address(&scope.filter, &address, true) != cases[i].wildcard)
                fail_msg("%s", *text);
        }
    }
}

TEST(any_host_leaves_out_this_machine_its_networks_and_metadata)
{
    const struct {
        const char *hosts;
        HostOutcome outcome;
    } cases[] = {
        {"a.test:443 b.test:22 203.0.113.9:5432 [2001:db8:1::9]:443 10.0.0.7:443", HOST_ALLOWED},
        {"localhost:80 127.0.0.1:80 [::1]:80 169.254.169.254:80 [fd00:ec2::254]:80 203.0.113.5:80",
         HOST_LOCAL},
        {"10.0.0.1:443 192.168.1.1:80 [fd12::1]:80 [2001:db8::9]:80", HOST_PRIVATE},
        {"ads.test:443", HOST_DENIED},
    };
    autoscope scope = filtering("+* +10.0.0.7 -ads.test");
    Address own[] = {target("203.0.113.5").address, target("[2001:db8::5]").address};
    for (size_t i = 0; i < COUNT(cases); i++) {
        autolist texts = list_split(cases[i].hosts, " ");
        EACH(text, &texts) {
            const Target host = target(*text);
            HostOutcome outcome = filter_decide(&scope.filter, &host).outcome;
            if (outcome == HOST_ALLOWED && host.is_address)
                outcome =
                    filter_decide_near(&scope.filter, &host, &(OwnAddresses){own, COUNT(own)});
            if (outcome != cases[i].outcome)
                fail_msg("%s", *text);
        }
    }
    autoscope limited = filtering("+* =a.test");
    const Target listed = target("a.test:443");
    const Target other = target("b.test:443");
    assert_int_equal(filter_decide(&limited.filter, &listed).outcome, HOST_ALLOWED);
    assert_int_equal(filter_decide(&limited.filter, &other).outcome, HOST_BEYOND_POLICY);
}

TEST(a_stored_rule_that_is_no_host_is_named_and_stops_nothing)
{
    autoscope scope = filtering("+a,b +a.test");
    assert_int_equal(scope.filter.allow.count, 1);
    assert_string_equal(scope.notices.items[0].subject, "a,b");
}

TEST(users_layers_override_each_other_and_the_rest_only_tighten)
{
    autoconfig config = {0};
    autoscope scope = {0};
    config_add(&config, KEY_NETWORK_MODE, "off", (Origin){LAYER_SETTINGS});
    config_add(&config, KEY_NETWORK_MODE, "open", (Origin){LAYER_LAUNCHER});
    assert_true(network_resolve(&config, &scope, NULL));
    assert_int_equal(scope.network, NETWORK_OPEN);
    config_add(&config, KEY_NETWORK_MODE, "filter", (Origin){LAYER_PROJECT});
    config_add(&config, KEY_NETWORK_MODE, "open", (Origin){LAYER_MANAGED});
    assert_true(network_resolve(&config, &scope, NULL));
    assert_int_equal(scope.network, NETWORK_FILTER);
}

TEST(no_proxy_takes_domains_ports_and_ranges)
{
    autolist environment = {0};
    LIST_ADD(&environment, "HTTP_PROXY=me:p%40ss@proxy.test:3128",
             "no_proxy=.a.test, b.test:22,10.0.0.0/8,fd00::/8");
    autoupstream upstream = {0};
    assert_true(upstream_proxies_read(&environment, &upstream, NULL));
    assert_string_equal(upstream.tunnel.credentials, "Basic bWU6cEBzcw==");
    const char *const direct[] = {"a.test:80",   "x.a.test:80",  "b.test:22",
                                  "10.1.2.3:80", "[fd01::1]:80", "127.0.0.1:80"};
    const char *const proxied[] = {"xa.test:80", "b.test:80", "11.0.0.1:80"};
    for (size_t i = 0; i < COUNT(direct) + COUNT(proxied); i++) {
        const Target asked = target(i < COUNT(direct) ? direct[i] : proxied[i - COUNT(direct)]);
        assert_int_equal(upstream_proxy_choose(&upstream, &asked, true) == NULL, i < COUNT(direct));
    }
}

TEST(a_request_that_two_readers_could_frame_differently_is_refused)
{
    const char *const fields[] = {"Content-Length: 1\r\nContent-Length: 1",
                                  "Content-Length: -1",
                                  "Content-Length : 1",
                                  "Content-Length: 1\r\nTransfer-Encoding: chunked",
                                  "Transfer-Encoding: xchunked",
                                  "A: b\r\n Content-Length: 1",
                                  "A: b\rC: d",
                                  "Connection: a, Content-Length"};
    for (size_t i = 0; i < COUNT(fields); i++) {
        autofree char *text = xasprintf("POST http://a.test/ HTTP/1.1\r\n%s\r\n\r\n", fields[i]);
        autohead head = {0};
        assert_true(!head_parse(text, &head) || request_body(&head).kind == BODY_INVALID);
    }
}

TEST(a_response_that_two_readers_could_frame_differently_ends_its_connection)
{
    const char *const fields[] = {"Content-Length: 1\r\nContent-Length: 2",
                                  "Content-Length : 1",
                                  "Content-Length: 1\r\nTransfer-Encoding: chunked",
                                  "Transfer-Encoding: gzip, chunked",
                                  "A: b\r\n Content-Length: 1",
                                  "A: b\rContent-Length: 1"};
    for (size_t i = 0; i < COUNT(fields); i++) {
        autofree char *text = xasprintf(
            "HTTP/1.1 200 OK\r\nconnection:\r\n keep-alive\r\n%s\r\nProxy-Connection : keep-alive\r\n\r\n",
            fields[i]);
        autofree char *expected =
            xasprintf("HTTP/1.1 200 OK\r\n%s\r\nConnection: close\r\n\r\n", fields[i]);
        Body body;
        assert_made(response_forward(text, "GET", &body), expected);
        assert_int_equal(body.kind, BODY_UNTIL_END);
    }
}

static int count_possible_acts(const char *file)
{
    autoclose int written = open(file, O_WRONLY | O_CREAT, 0600);
    autoclose int local = socket(AF_UNIX, SOCK_STREAM, 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    return (written >= 0) + (unlink(file) == 0) + (local >= 0) + (child > 0) +
           (kill(getppid(), 0) == 0) +
           (execve("/none", (char *[]){"none", NULL}, (char *[]){NULL}) != 0 && errno == ENOENT);
}

LINUX_TEST(the_confined_gate_writes_nothing_and_starts_nothing)
{
    char file[] = "/tmp/scopeshelf-test.XXXXXX";
    close(mkstemp(file));
    /* Not by the exit status: a sanitizer needs calls on the way out that are refused. */
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        const int left =
            count_possible_acts(file) == 6 && confine_gate() ? count_possible_acts(file) : 99;
        _exit(write(ends[1], &left, sizeof left) < 0);
    }
    close(ends[1]);
    int left = -1;
    assert_int_equal(read(ends[0], &left, sizeof left), sizeof left);
    close(ends[0]);
    waitpid(child, NULL, 0);
    assert_int_equal(left, 0);
}
