#include "wrapper/watch/watched.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/fuzz.h"
#include "wrapper/git/index.h"
#include "wrapper/watch/command_keys.h"

const char *const fuzz_pieces[] = {"DIRC",
                                   "{",
                                   "}",
                                   "[",
                                   "]",
                                   "\"hooks\"",
                                   "\"a\"",
                                   ":",
                                   ",",
                                   "=",
                                   "\n",
                                   "\\",
                                   "\"\"\"",
                                   "\001\001\001\004",
                                   "\001\001\340\001",
                                   "abcdefghijklmnopqrstuvwx",
                                   "abcdefghijklmnopqrstuvwxyz01234567",
                                   "\377",
                                   "\200",
                                   NULL};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = xstrndup((const char *)bytes, length);
    for (int is_toml = 0; is_toml <= 1; is_toml++)
        free(command_keys_extract(text, is_toml, &(List){(char *[]){"hooks"}, 1}, "/a"));

    autofree uint8_t *index = memcpy(xmalloc(length), bytes, length);
    for (uint8_t version = 2; version <= 4 && length > 8; version += 2) {
        memcpy(index + 4, (uint8_t[]){0, 0, 0, version}, 4);
        autolist links = {0};
        autofree char *shared = NULL;
        FILE *file = fmemopen(index, length, "r");
        if (file != NULL) {
            git_index_links(file, 20, &links, &shared);
            fclose(file);
        }
        REQUIRE(links.count <= length / 62);
    }
    return 0;
}
