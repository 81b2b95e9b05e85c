#include "wrapper/scope/url.h"

#include "tests/support/test.h"

TEST(an_address_gives_its_host_and_callback)
{
    const struct {
        const char *text;
        const char *host;
        int port;
        int callback;
    } cases[] = {
        {"https://Example.test", "example.test", 443, 0},
        {"HTTP://example.test:8080/a@b?c#d", "example.test", 8080, 0},
        {"https://a.test/?r=http%3a%2F%2Flocalhost%3A54545%2Fback&s=%", "a.test", 443, 54545},
        {"https://a.test/?r=http://127.0.0.1:22/&s=http://[::1]:1455", "a.test", 443, 1455},
        {"https://a.test/?r=http://localhost:99999999999999999999", "a.test", 443, 0},
        {"http://localhost:3000/", "localhost", 3000, 3000},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Url url;
        assert_true(url_parse(cases[i].text, &url));
        assert_string_equal(url.host.name, cases[i].host);
        assert_int_equal(url.host.port, cases[i].port);
        assert_int_equal(url.callback, cases[i].callback);
    }
}

TEST(what_could_mislead_is_refused)
{
    const char *const cases[] = {"",
                                 "file:///etc/passwd",
                                 "https:a.test",
                                 "https://",
                                 "https:///a.test",
                                 "-https://a.test",
                                 "https://a.test@b.test",
                                 "https://a.test\\.b.test",
                                 "https://a.test/ b",
                                 "https://a.test/\033",
                                 "https://а.test",
                                 "https://%61.test",
                                 "https://*.a.test",
                                 "https://a.test/`b`",
                                 "https://a.test/$(b)"};
    for (size_t i = 0; i < COUNT(cases); i++)
        if (url_parse(cases[i], &(Url){0}))
            fail_msg("accepted %s", cases[i]);
}
