#include "wrapper/scope/target.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/text.h"
#include "tests/support/fuzz.h"
#include "wrapper/gate/upstream_proxy.h"

const char *const fuzz_pieces[] = {
    "a",
    "*.",
    ".",
    "Test",
    ":",
    "80",
    "[",
    "]",
    "::",
    "ffff",
    "127.0.0.1",
    "0x",
    "1",
    "ü",
    "xn--",
    "。",
    "http://",
    "@",
    "%40",
    "/",
    "/8",
    ",",
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.",
    NULL};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = xstrndup((const char *)bytes, length);
    Target target;
    Target again;
    if (target_parse(text, &target)) {
        autofree char *written = target_format(&target);
        REQUIRE(target_parse(written, &again) && target_includes(&target, &again) &&
                target_includes(&again, &target));
        struct in_addr ipv4;
        REQUIRE(target.is_address || !inet_aton(target.name, &ipv4));
    }

    autolist environment = {0};
    autoupstream upstream = {0};
    AUTO(error_free) Error error = {0};
    list_set(&environment, "http_proxy", text);
    list_set(&environment, "no_proxy", text);
    if (upstream_proxies_read(&environment, &upstream, &error) &&
        target_parse("198.51.100.1:80", &again))
        upstream_proxy_choose(&upstream, &again, true);
    REQUIRE(upstream.plain.credentials == NULL ||
            strpbrk(upstream.plain.credentials, "\r\n") == NULL);
    return 0;
}
