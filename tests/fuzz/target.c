#include "wrapper/scope/target.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/text.h"
#include "tests/support/fuzz.h"
#include "wrapper/gate/chain.h"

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
        REQUIRE(target_parse(written, &again) && target_covers(&target, &again) &&
                target_covers(&again, &target));
        struct in_addr ipv4;
        REQUIRE(target.is_address || !inet_aton(target.name, &ipv4));
    }

    autolist environment = {0};
    autochain chain = {0};
    AUTO(error_free) Error error = {0};
    list_set(&environment, "http_proxy", text);
    list_set(&environment, "no_proxy", text);
    if (chain_read(&environment, &chain, &error) && target_parse("198.51.100.1:80", &again))
        chain_choose(&chain, &again, true);
    REQUIRE(chain.plain.credentials == NULL || strpbrk(chain.plain.credentials, "\r\n") == NULL);
    return 0;
}
