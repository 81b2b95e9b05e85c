/* The filter's output is checked by a second parser, which is just DEC's state machine. */
#include "pty/escape_filter.h"

#include <regex.h>
#include <string.h>
#include <sys/param.h>

#include "tests/support/fuzz.h"

const char *const fuzz_pieces[] = {
    "\033",  "\033",       "\033[", "\033]", "\033P", "\033_G", "\033\\",   "\a",
    "\030",  "\005",       "\n",    "\177",  "\xc2",  "\x9d",   "\x9b",     "\x9c",
    "\xe2",  "52;c;",      "0;",    "8;;",   "1337;", "File=",  "inline=1", "OpenURL=",
    "tmux;", "@kitty-cmd", "t=f",   "t=d",   ",",     ";",      ":",        "?",
    "0",     "2",          "21",    "5",     "99999", "t",      "i",        "m",
    "l",     "q",          "$q",    "[",     "]",     "x",      "ü",        "\033]7741;\a",
    NULL};

static const char forbidden[] =
    "^(\\]0*(52|5522|5113|50|46)(;|$)|\\]0*[012](;([^M]|$)|$)|\\]1337;(Open|Copy|Set)|\\]1337;File=[^1]*:|P(tmux|@kitty|1000p)|"
    "_G([^;]*,)?t=[^d]|[X^]|%|\\[0*2[01](;[0-9;:]*)?t$|\\[[?]?[0-9;]*i$|\\[[?]0*2l$)";

static void check_sequence(Buffer *sequence)
{
    static regex_t pattern;
    static bool compiled;
    REQUIRE(compiled || (compiled = regcomp(&pattern, forbidden, REG_EXTENDED | REG_NOSUB) == 0));
    REQUIRE(sequence->length == 0 || regexec(&pattern, sequence->data, 0, NULL, 0) != 0);
    buffer_free(sequence);
}

static void check_output(const unsigned char *bytes, size_t length)
{
    enum {
        GROUND,
        ESCAPE,
        CONTROL,
        STRING
    } state = GROUND;
    autobuffer sequence = {0};
    int continuations = 0;
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = bytes[i];
        REQUIRE(byte != 0x05);
        REQUIRE(byte < 0x80 || byte > 0x9f || (continuations > 0 && bytes[i - 1] != 0xc2));
        continuations = byte >= 0xf0   ? 3
                        : byte >= 0xe0 ? 2
                        : byte >= 0xc0 ? 1
                        : byte >= 0x80 ? continuations - 1
                                       : 0;
        const bool ends =
            byte == 0x1b || byte == 0x18 || byte == 0x1a || (byte == '\a' && state == STRING);
        if (!ends && state != GROUND && byte >= ' ')
            buffer_append(&sequence, &byte, 1);
        if (ends || (state == CONTROL && byte >= '@'))
            state = GROUND;
        else if (state == ESCAPE && byte >= '0' && sequence.length == 1 && strchr("[]P_^X", byte))
            state = byte == '[' ? CONTROL : STRING;
        else if (state == ESCAPE)
            state = byte >= '0' ? GROUND : ESCAPE;
        if (state == GROUND)
            check_sequence(&sequence);
        state = byte == 0x1b ? ESCAPE : state;
    }
    check_sequence(&sequence);
}

static Buffer sift(const void *bytes, size_t length, size_t step)
{
    static EscapeFilter filter;
    filter = (EscapeFilter){.options = {false, "here", "M"}};
    Buffer output = {0};
    buffer_add(&output, "");
    for (size_t at = 0; at < length; at += step)
        escape_filter_run(&filter, (const char *)bytes + at, MIN(step, length - at), &output);
    modes_undo(&filter.modes, &output);
    return output;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autobuffer whole = sift(bytes, length, length + 1);
    check_output((const unsigned char *)whole.data, whole.length);
    for (size_t step = 1; step <= 5; step += 4) {
        autobuffer split = sift(bytes, length, step);
        REQUIRE(split.length == whole.length && memcmp(split.data, whole.data, whole.length) == 0);
    }
    return 0;
}
