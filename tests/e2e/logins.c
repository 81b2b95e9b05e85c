/* Addresses that a program wants opened in the browser. */
#include "tests/support/screen.h"

#define ADDRESS                                                                                    \
    "https://login.example.test/authorize?state=a;b&redirect_uri=http%3A%2F%2Flocalhost%3A"

static void install_browser(void)
{
    ok("mkdir ~/tools && printf '#!/bin/sh\\necho \"$@\" >>~/opened\\n' >~/tools/xdg-open && chmod +x ~/tools/xdg-open");
}

static Window *start(const char *options, const char *job)
{
    install_browser();
    put("project/job", job);
    autofree char *script = xasprintf(
        "BROWSER=xdg-open PATH=$PWD/bin:~/tools:$PATH exec scopeshelf run . %s -- sh job", options);
    return window_open(script);
}

TEST(each_opener_shows_the_whole_address_and_opens_it_after_a_yes)
{
    Window *window = start(
        "",
        "mkdir bin; printf '#!/bin/sh\\ntouch ~/planted\\n' >bin/xdg-open; chmod +x bin/xdg-open\n"
        "$BROWSER 'https://example.test/1?a=$b;c' && open http://example.test/2 && ! open https://example.test/3\n");
    answer_card(window, "https://example.test/1?a=$b;c", "1\r");
    answer_card(window, "http://example.test/2", "1\r");
    answer_card(window, "https://example.test/3", ESCAPE);
    assert_int_equal(window_wait(window), 0);
    prints("cat ~/opened; test ! -e ~/planted",
           "https://example.test/1?a=$b;c\nhttp://example.test/2\n");
    assert_lacks(ok("scopeshelf log"), "a=$b;c");
}

TEST(other_addresses_and_an_offline_sandbox_get_no_card)
{
    Window *window = start(
        "",
        "for url in file:///etc/passwd javascript:1 https://good.test@evil.test/ 'https://a.test/ b'; do\n"
        "scopeshelf --open-url \"$url\" && exit 1; done; exit 0\n");
    assert_int_equal(window_wait(window), 0);
    see(window, "no plain http or https address");
    window = window_open("exec scopeshelf run . --no-network -- xdg-open https://example.test/");
    assert_int_equal(window_wait(window), 1);
    see(window, "the network is off");
    fails("scopeshelf run . -- xdg-open https://example.test/", 1, "no terminal");
    ok("test ! -e ~/opened");
}

LINUX_TEST(the_same_yes_publishes_a_callback)
{
    ok("python3 -c 'import socket; print(socket.create_server((\"127.0.0.1\", 0)).getsockname()[1])' >port");
    Window *window =
        start("--allow-host example.test",
              "python3 -m http.server --bind 127.0.0.1 $(cat port) >/dev/null 2>&1 &\n"
              "until curl -sf localhost:$(cat port)/file; do sleep 0.05; done; xdg-open '" ADDRESS
              "'$(cat port)%2Fback; wait\n");
    see(window, "for 5 minutes");
    ok("! curl -s localhost:$(cat port)/file");
    answer_card(window, "Open it at login.example.test, and publish port", "1\r");
    eventually("grep state= ~/opened");
    prints("curl -s localhost:$(cat port)/file", "content\n");
    window_close(window);
}
