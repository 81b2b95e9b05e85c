#include "wrapper/gate/socks.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/fuzz.h"

const char *const fuzz_pieces[] = {"\005\001\001\003",
                                   "\005\001\001\001",
                                   "\005\001\001\004",
                                   "\006a.test",
                                   "\001",
                                   "\002",
                                   "\377",
                                   "abcdefghijklmnopqrstuvwxyz0123456789",
                                   NULL};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    for (SocksMessage kind = SOCKS_GREETING; kind <= SOCKS_REQUEST; kind++) {
        size_t have = 0;
        for (size_t want; have <= length && (want = socks_length(kind, bytes, have)) > have;)
            have = want;
        REQUIRE(have <= SOCKS_MAX_MESSAGE_BYTES);
        if (have > length)
            continue;
        autofree uint8_t *message = memcpy(xmalloc(have), bytes, have);
        Target target;
        if (kind == SOCKS_GREETING)
            REQUIRE(socks_choose_method(message, true) != SOCKS_NO_LOGIN);
        else if (kind == SOCKS_LOGIN)
            free(socks_credentials(message));
        else if (socks_target(message, &target) == SOCKS_GRANTED)
            REQUIRE(target.port != 0 && !target.wildcard && *target.name != '\0');
    }
    return 0;
}
