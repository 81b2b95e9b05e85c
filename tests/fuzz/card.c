/* A card shows names from the sandbox, and none of them may reach the terminal as a control. */
#include "banner/card.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tests/support/fuzz.h"

const char *const fuzz_pieces[] = {"a",        " ",
                                   "\033[1m",  "\n",
                                   "\xc2\x9b", "\xe2\x80\xae",
                                   "\xe2",     "世",
                                   "\xcc\x81", "\xf0\x9f\x98\x80",
                                   "\\",       "%s",
                                   NULL};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = xstrndup((const char *)bytes, length);
    autofree char *shown = text_escape(text);
    autofree char *again = text_escape(shown);
    autofree char *valid = text_repair(shown);
    REQUIRE(text_equal(shown, again) && text_equal(shown, valid));

    bool fits;
    const CardSize size = {1 + length % 30, length > 0 ? 1U + bytes[0] : 80};
    autofree char *screen =
        card_render(&(Card){"title", text, {&text, 1}, {&text, 1}}, size, &fits);
    for (const char *c = screen; *c != '\0'; c++)
        REQUIRE((unsigned char)*c >= ' ' || *c == '\033');
    REQUIRE(strstr(screen, "\033[1m") == NULL && strstr(screen, "\xc2\x9b") == NULL);
    return 0;
}
