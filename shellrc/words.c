#include "shellrc/words.h"

#include "base/buffer.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define COMMAND_ENDS "\n\r;&|()"
#define BLANKS " \t"

enum {
    MAX_WORD_BYTES = 4096,
    MAX_DEFAULT_DEPTH = 8
};

typedef struct {
    const char *next;
    const List *variables;
    int depth;
} Reader;

static void read_until(Reader *reader, Buffer *word, const char *ends, bool quoted);

static bool at_line_end(const Reader *reader)
{
    return *reader->next == '\0' || *reader->next == '\n';
}

static void add_literal(Buffer *word, char character)
{
    if (strchr("\\*?[]{},", character) != NULL)
        buffer_add(word, "\\");
    buffer_append(word, &character, 1);
}

static void skip_past(Reader *reader, char opener, char closer)
{
    for (int open = 1; open > 0 && !at_line_end(reader); reader->next++)
        open += *reader->next == closer ? -1 : *reader->next == opener;
}

static const char *read_name(Reader *reader)
{
    autofree char *name = xstrndup(reader->next, strspn(reader->next, NAME_CHARACTERS));
    reader->next += strlen(name);
    return list_value(reader->variables, name);
}

/* ${NAME}, and ${NAME:-default} in its four spellings. */
static void read_braced(Reader *reader, Buffer *word, bool quoted)
{
    const char *value = read_name(reader);
    const char *sign = reader->next + (*reader->next == ':');
    if ((*sign == '-' || *sign == '=') && reader->depth < MAX_DEFAULT_DEPTH) {
        reader->next = sign + 1;
        if (value == NULL || *value == '\0') {
            reader->depth++;
            read_until(reader, word, "}", quoted);
            reader->depth--;
        } else {
            buffer_add(word, value);
        }
    } else {
        buffer_add(word, value != NULL && *reader->next == '}' ? value : WORD_UNKNOWN);
    }
    skip_past(reader, '{', '}');
}

static void read_dollar(Reader *reader, Buffer *word, bool quoted)
{
    if (*reader->next == '{') {
        reader->next++;
        read_braced(reader, word, quoted);
    } else if (*reader->next == '(') {
        reader->next++;
        skip_past(reader, '(', ')');
        buffer_add(word, WORD_UNKNOWN);
    } else {
        const char *value = read_name(reader);
        buffer_add(word, value ? value : WORD_UNKNOWN);
    }
}

static void read_quoted(Reader *reader, Buffer *word, char quote)
{
    if (quote == '"')
        read_until(reader, word, "\"", true);
    while (!at_line_end(reader) && *reader->next != quote)
        add_literal(word, *reader->next++);
    reader->next += *reader->next == quote;
}

static void read_until(Reader *reader, Buffer *word, const char *ends, bool quoted)
{
    while (!at_line_end(reader) && strchr(ends, *reader->next) == NULL) {
        const char character = *reader->next++;
        const bool opens_path = word->length == 0 || word->data[word->length - 1] == '=';
        if (word->length > MAX_WORD_BYTES) {
            continue;
        } else if (character == '$') {
            read_dollar(reader, word, quoted);
        } else if (character == '`') {
            skip_past(reader, '`', '`');
            buffer_add(word, WORD_UNKNOWN);
        } else if (character == '\\' && *reader->next != '\0') {
            if (*reader->next++ != '\n')
                add_literal(word, reader->next[-1]);
        } else if (quoted) {
            add_literal(word, character);
        } else if (character == '"' || character == '\'') {
            read_quoted(reader, word, character);
        } else if (character == '~' && opens_path) {
            const char *home = list_value(reader->variables, "HOME");
            buffer_add(word, home ? home : WORD_UNKNOWN);
        } else {
            buffer_append(word, &character, 1);
        }
    }
}

List words_read_command(const char **cursor, const List *variables)
{
    Reader reader = {.next = *cursor, .variables = variables};
    List words = {0};
    for (;;) {
        reader.next += strspn(reader.next, BLANKS);
        if (*reader.next == '#')
            reader.next += strcspn(reader.next, "\n");
        if (strchr(COMMAND_ENDS, *reader.next) != NULL)
            break;
        autobuffer word = {0};
        read_until(&reader, &word, BLANKS COMMAND_ENDS, false);
        if (word.length > 0)
            list_add(&words, word.length > MAX_WORD_BYTES ? WORD_UNKNOWN : word.data);
    }
    *cursor = reader.next + (*reader.next != '\0');
    return words;
}

char *words_escape(const char *text)
{
    Buffer pattern = {0};
    for (; *text != '\0'; text++)
        add_literal(&pattern, *text);
    return buffer_finish(&pattern);
}

char *words_unescape(const char *pattern)
{
    Buffer text = {0};
    for (; *pattern != '\0'; pattern++) {
        pattern += *pattern == '\\' && pattern[1] != '\0';
        buffer_append(&text, pattern, 1);
    }
    return buffer_finish(&text);
}
