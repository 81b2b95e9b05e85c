#include "pty/keys.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/fuzz.h"

const char *const fuzz_pieces[] = {
    "\033", "\033[", "\033]", "\033P",   "\033\\", "\a",  "\r", "1",  "13", ";", ":",    "u",
    "~",    "M",     "/",     "file://", "%",      "%00", "'",  "\"", "\\", " ", "\377", NULL};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    Keys typed = {0};
    for (size_t i = 0; i < length; i++)
        REQUIRE(keys_take(&typed, (char)bytes[i]) <= KEYSTROKE_NINE &&
                typed.length <= KEYS_MAX_REPLY_BYTES);

    /* Nothing in a paste is a key. */
    Keys pasted = {0};
    for (const char *c = PASTE_START; *c != '\0'; c++)
        keys_take(&pasted, *c);
    for (size_t i = 0; i < length && pasted.pasting; i++)
        REQUIRE(keys_take(&pasted, (char)bytes[i]) <= KEYSTROKE_OTHER);

    autofree char *path = keys_pasted_path((const char *)bytes, length);
    REQUIRE(path == NULL || (*path == '/' && strlen(path) <= length));
    return 0;
}
