/* A short, seeded run of a fuzz target. Given a folder, it writes some inputs there instead. */
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "tests/support/fuzz.h"
#include "tests/support/test.h"

enum {
    ROUNDS = 30000,
    SAVED = 300
};

static void compose(Buffer *input, size_t pieces)
{
    buffer_add(input, test_random(2) ? fuzz_pieces[0] : "");
    for (size_t count = 1 + test_random(test_random(2) ? 4 : 24); count > 0; count--) {
        if (test_random(8) == 0)
            buffer_append(input,
                          &(char){(char)(test_random(2) ? test_random(256) : test_random(6))}, 1);
        else
            buffer_add(input, fuzz_pieces[test_random(pieces)]);
    }
}

int main(int count, char **words)
{
    size_t pieces = 0;
    while (fuzz_pieces[pieces] != NULL)
        pieces++;
    for (int round = 0; round < (count > 1 ? SAVED : ROUNDS); round++) {
        autobuffer input = {0};
        compose(&input, pieces);
        autofree char *path = xasprintf("%s/%d", count > 1 ? words[1] : "", round);
        REQUIRE(count == 1 || file_save(path, input.data, true));
        /* Of its exact size, so that the sanitizer sees a read beyond it. */
        autofree uint8_t *exact = memcpy(xmalloc(input.length), input.data, input.length);
        LLVMFuzzerTestOneInput(exact, input.length);
    }
    return 0;
}
