#include "wrapper/settings/scan.h"

#include "base/text.h"

bool consists_of(const char *text, const char *characters)
{
    return *text != '\0' && text[strspn(text, characters)] == '\0';
}

bool is_one_of(char character, const char *characters)
{
    return character != '\0' && strchr(characters, character) != NULL;
}

char *trimmed(const char *text, size_t length)
{
    for (; length > 0 && is_one_of(*text, " \t\n"); length--)
        text++;
    while (length > 0 && is_one_of(text[length - 1], " \t\n"))
        length--;
    return xstrndup(text, length);
}

bool scan_take(Parser *parser, const char *text)
{
    const bool found = text_starts(parser->at, text);
    parser->at += found ? strlen(text) : 0;
    return found;
}

void scan_skip(Parser *parser, const char *characters)
{
    parser->at += strspn(parser->at, characters);
}

void scan_skip_comments(Parser *parser, const char *characters)
{
    for (scan_skip(parser, characters); *parser->at == '#'; scan_skip(parser, characters))
        parser->at += strcspn(parser->at, "\n");
}

bool scan_ends_line(Parser *parser)
{
    scan_skip_comments(parser, BLANKS);
    return *parser->at == '\n' || *parser->at == '\0';
}

bool add_character(Buffer *out, unsigned long character)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    if ((character < ' ' && !is_one_of((char)character, "\t\n\r")) || character > 0x10ffff ||
        (character >= 0xd800 && character < 0xe000))
        return false;
    const int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_printf(out, "%c", (int)(leads[more] | character >> 6 * more));
    for (int i = more - 1; i >= 0; i--)
        buffer_printf(out, "%c", (int)(0x80 | (character >> 6 * i & 0x3f)));
    return true;
}

bool scan_escape(Parser *parser, Buffer *out)
{
    static const char letters[] = "tnr\"\\/ ";
    static const char meanings[] = "\t\n\r\"\\/ ";
    const char letter = *parser->at;
    if (is_one_of(letter, letters)) {
        parser->at++;
        buffer_append(out, meanings + (strchr(letters, letter) - letters), 1);
        return true;
    }
    const size_t length = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    if (!is_one_of(letter, "xuU") || strspn(parser->at + 1, "0123456789abcdefABCDEF") < length)
        return false;
    autofree char *digits = xstrndup(parser->at + 1, length);
    parser->at += 1 + length;
    return add_character(out, strtoul(digits, NULL, 16));
}

char *scan_quoted(Parser *parser)
{
    autobuffer text = {0};
    for (parser->at++; !scan_take(parser, "\"");) {
        if (*parser->at == '\0' || *parser->at == '\n')
            return NULL;
        if (!scan_take(parser, "\\"))
            buffer_append(&text, parser->at++, 1);
        else if (!scan_escape(parser, &text))
            return NULL;
    }
    return buffer_finish(&text);
}

void write_quoted(Buffer *out, const char *text)
{
    autojson *string = cJSON_CreateString(text);
    autofree char *quoted = cJSON_PrintUnformatted(string);
    buffer_add(out, quoted);
}

void write_word(Buffer *out, const char *text, const char *bare)
{
    if (consists_of(text, bare))
        buffer_add(out, text);
    else
        write_quoted(out, text);
}
