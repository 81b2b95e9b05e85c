#include "wrapper/scope/state.h"

#include <fnmatch.h>

#include "base/buffer.h"
#include "base/text.h"
#include "wrapper/config/config.h"

enum {
    MAX_DASHED_LENGTH = 200,
    FIRST_OF_TWO_UNITS = 0x10000
};

static size_t first_names_length(const char *path, size_t count)
{
    size_t length = strcspn(path, "/");
    while (--count > 0 && path[length] != '\0')
        length += 1 + strcspn(path + length + 1, "/");
    return length;
}

StateName state_classify(const List *data_patterns, const char *name)
{
    size_t depth = 1;
    for (const char *c = name; *c != '\0'; c++)
        depth += *c == '/';
    StateName kind = STATE_UNKNOWN;
    EACH(pattern, data_patterns) {
        if (fnmatch(*pattern, name, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return STATE_DATA;
        autofree char *start = xstrndup(*pattern, first_names_length(*pattern, depth));
        if (fnmatch(start, name, FNM_PATHNAME) == 0)
            kind = STATE_ABOVE_DATA;
    }
    return kind;
}

static bool is_letter_or_digit(uint32_t c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static void add_base_36(Buffer *text, uint32_t number)
{
    if (number >= 36)
        add_base_36(text, number / 36);
    buffer_append(text, &"0123456789abcdefghijklmnopqrstuvwxyz"[number % 36], 1);
}

static void add_unit(Buffer *name, uint32_t *hash, uint32_t unit)
{
    *hash = *hash * 31 + unit;
    buffer_printf(name, "%c", is_letter_or_digit(unit) ? (int)unit : '-');
}

/* Claude Code works on UTF-16 units, and ends a long name with Java's hash of the whole path. */
static char *encode_with_dashes(const char *project)
{
    autofree char *valid = text_repair(project);
    autobuffer whole = {0};
    uint32_t hash = 0;
    uint32_t c;
    for (size_t at = 0, length; (length = text_decode(valid + at, &c)) > 0; at += length) {
        if (c >= FIRST_OF_TWO_UNITS)
            add_unit(&whole, &hash, 0xd800 + ((c - FIRST_OF_TWO_UNITS) >> 10));
        add_unit(&whole, &hash, c >= FIRST_OF_TWO_UNITS ? 0xdc00 + (c & 0x3ff) : c);
    }
    if (whole.length <= MAX_DASHED_LENGTH)
        return buffer_finish(&whole);
    Buffer name = {0};
    buffer_printf(&name, "%.*s-", MAX_DASHED_LENGTH, whole.data);
    add_base_36(&name, hash > INT32_MAX ? 0 - hash : hash);
    return buffer_finish(&name);
}

static char *encode_with_percent(const char *project)
{
    Buffer name = {0};
    for (const unsigned char *c = (const unsigned char *)project; *c != '\0'; c++)
        buffer_printf(&name, is_letter_or_digit(*c) || strchr("-._~", *c) ? "%c" : "%%%02X", *c);
    return buffer_finish(&name);
}

char *naming_encode(const char *naming, const char *project)
{
    if (text_equal(naming, NAMING_DASHES))
        return encode_with_dashes(project);
    return text_equal(naming, NAMING_PERCENT) ? encode_with_percent(project) : NULL;
}

bool encoding_may_be_within(const char *name, const char *encoded)
{
    return strncmp(name, encoded, MIN(strlen(encoded), MAX_DASHED_LENGTH)) == 0;
}

bool naming_may_be_within(const char *naming, const char *name, const char *project)
{
    autofree char *encoded = naming_encode(naming, project);
    return encoded == NULL || encoding_may_be_within(name, encoded);
}

const char *naming_marker(const char *naming)
{
    return text_starts(naming, NAMING_MARKER) ? naming + strlen(NAMING_MARKER) : NULL;
}
