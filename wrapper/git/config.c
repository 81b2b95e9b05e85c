#include "wrapper/git/config.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

#define BLANKS " \t\r"

typedef struct {
    const char *at;
    bool is_valid;
} Scanner;

static bool at_line_end(const Scanner *scanner)
{
    return *scanner->at == '\0' || *scanner->at == '\n' || text_starts(scanner->at, "\r\n");
}

static void skip(Scanner *scanner, const char *characters)
{
    while (!at_line_end(scanner) && strchr(characters, *scanner->at) != NULL)
        scanner->at++;
}

static void skip_to_line_end(Scanner *scanner)
{
    while (!at_line_end(scanner))
        scanner->at++;
}

static bool expect(Scanner *scanner, char character)
{
    const bool found = *scanner->at == character;
    scanner->at += found;
    scanner->is_valid &= found;
    return found;
}

static bool is_letter(char character)
{
    return isascii(character) && isalpha((unsigned char)character);
}

static void read_name(Scanner *scanner, bool with_dots, Buffer *name)
{
    buffer_add(name, "");
    for (char next; is_letter(next = *scanner->at) || isdigit((unsigned char)next) || next == '-' ||
                    (with_dots && next == '.');
         scanner->at++)
        buffer_append(name, &(char){(char)tolower((unsigned char)next)}, 1);
}

static void read_header(Scanner *scanner, Buffer *header)
{
    read_name(scanner, true, header);
    const char *name_end = scanner->at;
    skip(scanner, BLANKS);
    if (scanner->at != name_end && expect(scanner, '"')) {
        buffer_add(header, ".");
        while (!at_line_end(scanner) && *scanner->at != '"') {
            scanner->at += *scanner->at == '\\';
            if (!at_line_end(scanner))
                buffer_append(header, scanner->at++, 1);
        }
        expect(scanner, '"');
    }
    expect(scanner, ']');
    scanner->is_valid &= header->length > 0;
}

/* Reads what follows a backslash. At the end of a line, the value goes on in the next. */
static void read_escape(Scanner *scanner, Buffer *value)
{
    static const char letters[] = "ntb\\\"";
    if (at_line_end(scanner)) {
        scanner->at += *scanner->at == '\r' ? 2 : *scanner->at == '\n';
        return;
    }
    const char *found = strchr(letters, *scanner->at);
    buffer_append(value, found ? &"\n\t\b\\\""[found - letters] : scanner->at, 1);
    scanner->is_valid &= found != NULL;
    scanner->at++;
}

static void read_value(Scanner *scanner, Buffer *value)
{
    size_t kept = 0;
    bool quoted = false;
    buffer_add(value, "");
    while (!at_line_end(scanner) && (quoted || strchr("#;", *scanner->at) == NULL)) {
        const char next = *scanner->at++;
        const bool is_blank = !quoted && strchr(BLANKS, next) != NULL;
        if (next == '"')
            quoted = !quoted;
        else if (next == '\\')
            read_escape(scanner, value);
        else if (!is_blank || value->length > 0)
            buffer_append(value, &next, 1);
        kept = is_blank ? kept : value->length;
    }
    value->data[kept] = '\0';
    scanner->is_valid &= !quoted;
}

static void read_setting(Scanner *scanner, Buffer *name, Buffer *value)
{
    read_name(scanner, false, name);
    skip(scanner, " \t");
    if (!at_line_end(scanner) && expect(scanner, '='))
        read_value(scanner, value);
    skip_to_line_end(scanner);
}

bool git_config_scan(const char *text, void (*visit)(const GitItem *item, void *context),
                     void *context)
{
    Scanner scanner = {text_without_bom(text), true};
    autobuffer header = {0};
    while (*scanner.at != '\0') {
        const char first = *scanner.at;
        const size_t start = (size_t)(scanner.at - text);
        autobuffer name = {0};
        autobuffer value = {0};
        if (first == '[') {
            scanner.at++;
            buffer_free(&header);
            read_header(&scanner, &header);
        } else if (is_letter(first)) {
            read_setting(&scanner, &name, &value);
        } else {
            scanner.at += first == '#' || first == ';' ? strcspn(scanner.at, "\n") : 1;
            scanner.is_valid &= strchr(BLANKS "\n#;", first) != NULL;
            continue;
        }
        visit(&(GitItem){header.data ? header.data : "", name.data, value.data, start,
                         (size_t)(scanner.at - text)},
              context);
    }
    return scanner.is_valid;
}

static void add_setting(const GitItem *item, void *settings)
{
    autofree char *section = xstrndup(item->header, strnlen(item->header, 32));
    section[strcspn(section, ".")] = '\0';
    if (item->name != NULL)
        list_take(settings,
                  xasprintf("%s.%s=%s", section, item->name, item->value ? item->value : ""));
}

List git_config_parse(const char *text)
{
    List settings = {0};
    git_config_scan(text, add_setting, &settings);
    return settings;
}
