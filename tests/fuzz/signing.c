#include "wrapper/scope/signing.h"

#include <string.h>

#include "tests/support/fuzz.h"

/* Pieces cannot hold NUL, so each "_" stands for one. */
const char *const fuzz_pieces[] = {"\015___\001k___\033SSHSIG___\003git_______\001a___\001h____",
                                   "\015___\001k___\033",
                                   "SSHSIG___\003git",
                                   "SSHSIG___\004file",
                                   "____",
                                   "___\001a",
                                   "___\040",
                                   "\013",
                                   "\015",
                                   "\033",
                                   "\377",
                                   "publickey",
                                   NULL};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree uint8_t *message = xmalloc(length);
    for (size_t i = 0; i < length; i++)
        message[i] = bytes[i] == '_' ? 0 : bytes[i];
    if (agent_decide(message, length) != AGENT_PASS || (length == 1 && *message == 11))
        return 0;
    static const char start[] = "SSHSIG\0\0\0\3git";
    const size_t data = 1 + 4 + agent_length(message + 1) + 4;
    REQUIRE(*message == 13 && data + agent_length(message + data - 4) + 4 == length);
    REQUIRE(memcmp(message + data, start, sizeof start - 1) == 0);
    return 0;
}
