#include "base/text.h"

#include <ctype.h>

#include "base/buffer.h"

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

bool text_among(const char *text, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(text, texts[i]))
            return true;
    return false;
}

char *text_before(const char *text, const char *suffix)
{
    return xstrndup(text, strlen(text) - (text_ends(text, suffix) ? strlen(suffix) : 0));
}

bool text_number(const char *text, uint64_t max, uint64_t *number)
{
    const size_t digits = strspn(text, "0123456789");
    *number = strtoull(text, NULL, 10);
    return digits > 0 && digits < 20 && text[digits] == '\0' && *number <= max;
}

const char *text_without_bom(const char *text)
{
    return text + (text_starts(text, "\xef\xbb\xbf") ? 3 : 0);
}

size_t text_decode(const char *text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if ((bytes[0] & 0xc0) == 0x80 || bytes[0] > 0xf4)
        return 0;
    const size_t length = 1U + (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t value = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    *character = value;
    const bool surrogate = value >= 0xd800 && value <= 0xdfff;
    return value < smallest[length] || value > 0x10ffff || surrogate ? 0 : length;
}

char *text_repair(const char *text)
{
    Buffer result = {0};
    while (*text != '\0') {
        uint32_t character;
        const size_t length = text_decode(text, &character);
        if (length > 0)
            buffer_append(&result, text, length);
        else
            buffer_add(&result, "\xef\xbf\xbd");
        text += length > 0 ? length : 1;
    }
    return buffer_finish(&result);
}

/* C1 controls, and the characters that reorder or break a line, or cannot be seen. */
static bool is_deceptive(uint32_t c)
{
    return (c >= 0x80 && c <= 0x9f) || c == 0x61c || c == 0x200b || c == 0x2060 || c == 0xfeff ||
           c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

char *text_escape(const char *text)
{
    Buffer result = {0};
    while (*text != '\0') {
        uint32_t character;
        const size_t length = text_decode(text, &character);
        if (length == 0 || character < 0x20 || character == 0x7f)
            buffer_printf(&result, "\\x%02x", (unsigned char)*text);
        else if (is_deceptive(character))
            buffer_printf(&result, "\\u%04x", character);
        else
            buffer_append(&result, text, length);
        text += length > 0 ? length : 1;
    }
    return buffer_finish(&result);
}

char *text_escape_json(const char *json)
{
    Buffer result = {0};
    autofree char *valid = text_repair(json);
    uint32_t character;
    size_t length;
    for (const char *text = valid; (length = text_decode(text, &character)) > 0; text += length) {
        if (character == 0x7f || is_deceptive(character))
            buffer_printf(&result, "\\u%04x", character);
        else
            buffer_append(&result, text, length);
    }
    return buffer_finish(&result);
}

char *text_shell_word(const char *text)
{
    Buffer word = {0};
    const char *rest = text_starts(text, "~/") ? text + 2 : text;
    bool plain = *text != '\0';
    for (const char *c = rest; *c != '\0'; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("%+,-./:@_", *c) != NULL);
    if (plain)
        return xstrdup(text);

    buffer_append(&word, text, (size_t)(rest - text));
    buffer_add(&word, "'");
    for (; *rest != '\0'; rest++) {
        /* A backslash leaves the quotes too: fish would read it as an escape. */
        if (*rest == '\'' || *rest == '\\')
            buffer_printf(&word, "'\\%c'", *rest);
        else
            buffer_append(&word, rest, 1);
    }
    buffer_add(&word, "'");
    return buffer_finish(&word);
}

size_t text_distance(const char *a, const char *b)
{
    enum {
        MAX_LENGTH = 64
    };
    const size_t columns = strlen(b);
    if (strlen(a) > MAX_LENGTH || columns > MAX_LENGTH)
        return MAX_LENGTH;

    size_t row[MAX_LENGTH + 1];
    for (size_t j = 0; j <= MAX_LENGTH; j++)
        row[j] = j;
    for (; *a != '\0'; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            const size_t replace =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            const size_t skip = 1 + MIN(row[j], row[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replace, skip);
        }
    }
    return row[columns];
}

uint64_t text_hash(const char *text)
{
    uint64_t value = 0xcbf29ce484222325;
    for (; *text != '\0'; text++)
        value = (value ^ (unsigned char)*text) * 0x100000001b3;
    return value;
}

static const char size_units[] = "KMGT";

bool text_size(const char *text, uint64_t *bytes)
{
    const size_t whole = strspn(text, "0123456789");
    const size_t decimals = text[whole] == '.' ? strspn(text + whole + 1, "0123456789") : 0;
    const char *rest = text + whole + (decimals > 0) + decimals;
    const char *unit = *rest ? strchr(size_units, toupper((unsigned char)*rest)) : NULL;
    if (whole == 0 || whole + decimals > 7 || unit == NULL ||
        (rest[1] != '\0' && strcasecmp(rest + 1, "B") != 0 && strcasecmp(rest + 1, "iB") != 0))
        return false;
    uint64_t digits = 0;
    uint64_t divisor = 1;
    for (const char *c = text; c < rest; c++) {
        digits = *c == '.' ? digits : digits * 10 + (uint64_t)(*c - '0');
        divisor *= c > text + whole ? 10 : 1;
    }
    *bytes = (digits << 10 * (unit - size_units + 1)) / divisor;
    return true;
}

char *text_from_size(uint64_t bytes)
{
    size_t unit = 0;
    while (size_units[unit + 1] != '\0' && bytes >> 10 * (unit + 2) > 0)
        unit++;
    const uint64_t tenths = ((bytes >> 10 * unit) * 10 + 512) >> 10;
    return tenths % 10 == 0 ? xasprintf("%ju%c", (uintmax_t)tenths / 10, size_units[unit])
                            : xasprintf("%ju.%ju%c", (uintmax_t)tenths / 10, (uintmax_t)tenths % 10,
                                        size_units[unit]);
}
