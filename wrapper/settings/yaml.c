/*
 * One YAML document in block or flow style. Anchors, aliases, tags, explicit keys and quoted
 * strings that span lines are refused.
 */
#include "base/text.h"
#include "wrapper/settings/scan.h"

#define SPACE " \t\n"

typedef struct {
    Parser *parser;
    const char *start; /* of the text */
} Yaml;

static cJSON *parse_block(const Yaml *yaml, long parent);

static bool is_indicator(const char *at, char indicator)
{
    return *at == indicator && (at[1] == '\0' || is_one_of(at[1], SPACE));
}

/* Moves to the next thing that is no comment, and gives its column; -1 at the end. */
static long next_column(const Yaml *yaml)
{
    scan_skip_comments(yaml->parser, SPACE);
    const char *line = yaml->parser->at;
    while (line > yaml->start && line[-1] != '\n')
        line--;
    return *yaml->parser->at == '\0' ? -1 : yaml->parser->at - line;
}

static char *parse_single_quoted(Parser *parser)
{
    autobuffer text = {0};
    for (parser->at++; !scan_take(parser, "'") || *parser->at == '\'';) {
        if (*parser->at == '\0' || *parser->at == '\n')
            return NULL;
        buffer_append(&text, parser->at++, 1);
    }
    return buffer_finish(&text);
}

/* A plain one ends at one of `ends`, at a comment, or at the colon behind a key. */
static cJSON *parse_scalar(Parser *parser, const char *ends)
{
    const char *start = parser->at;
    if (is_one_of(*start, "\"'")) {
        autofree char *text = *start == '"' ? scan_quoted(parser) : parse_single_quoted(parser);
        return text ? cJSON_CreateString(text) : NULL;
    }
    if (is_one_of(*start, "&*!|>%@`#?,[]{}") || is_indicator(start, '-'))
        return NULL;
    while (*parser->at != '\0' && !is_one_of(*parser->at, ends) && !is_indicator(parser->at, ':') &&
           !(*parser->at == '#' && is_one_of(parser->at[-1], BLANKS)))
        parser->at++;
    autofree char *text = trimmed(start, (size_t)(parser->at - start));
    return *text ? cJSON_CreateRaw(text) : NULL;
}

static char *parse_key(Parser *parser, const char *ends)
{
    autojson *key = parse_scalar(parser, ends);
    scan_skip(parser, BLANKS);
    return key && scan_take(parser, ":") ? xstrdup(key->valuestring) : NULL;
}

static cJSON *parse_flow(Parser *parser, const char *ends)
{
    const char *end = scan_take(parser, "[") ? "]" : scan_take(parser, "{") ? "}" : NULL;
    if (end == NULL)
        return parse_scalar(parser, ends);
    cJSON *collection = *end == ']' ? cJSON_CreateArray() : cJSON_CreateObject();
    for (bool may_go_on = ++parser->depth < MAX_NESTING;; may_go_on = scan_take(parser, ",")) {
        scan_skip_comments(parser, SPACE);
        if (scan_take(parser, end)) {
            parser->depth--;
            return collection;
        }
        autofree char *key = may_go_on && *end == '}' ? parse_key(parser, "\n,[]{}") : NULL;
        scan_skip_comments(parser, SPACE);
        cJSON *value = may_go_on && (key || *end == ']') ? parse_flow(parser, "\n,[]{}") : NULL;
        if (!(key ? cJSON_AddItemToObject(collection, key, value)
                  : cJSON_AddItemToArray(collection, value)))
            break;
        scan_skip_comments(parser, SPACE);
    }
    cJSON_Delete(collection);
    return NULL;
}

/* A scalar behind | or >, if all of its lines are indented alike and none is empty. */
static cJSON *parse_lines(Parser *parser, long parent)
{
    const char *separator = *parser->at++ == '|' ? "\n" : " ";
    const char *end = scan_take(parser, "-") ? "" : "\n";
    if (!scan_ends_line(parser) || *parser->at == '\0')
        return NULL;
    const size_t indent = strspn(parser->at + 1, " ");
    autobuffer text = {0};
    while (*parser->at == '\n' && (long)indent > parent && strspn(parser->at + 1, " ") == indent) {
        parser->at += 1 + indent;
        const int length = (int)strcspn(parser->at, "\n");
        buffer_printf(&text, "%s%.*s", text.length ? separator : "", length, parser->at);
        parser->at += length;
    }
    buffer_add(&text, end);
    return cJSON_CreateString(text.data);
}

static bool starts_member(Parser ahead)
{
    autofree char *key = parse_key(&ahead, "\n");
    return key != NULL && is_indicator(ahead.at - 1, ':');
}

static cJSON *parse_inline(Parser *parser, long parent)
{
    cJSON *value =
        is_one_of(*parser->at, "|>") ? parse_lines(parser, parent) : parse_flow(parser, "\n");
    if (value == NULL || scan_ends_line(parser))
        return value;
    cJSON_Delete(value);
    return NULL;
}

static bool parse_member(const Yaml *yaml, cJSON *mapping, long column)
{
    Parser *parser = yaml->parser;
    autofree char *key = starts_member(*parser) ? parse_key(parser, "\n") : NULL;
    if (key == NULL)
        return false;
    if (!scan_ends_line(parser))
        return cJSON_AddItemToObject(mapping, key, parse_inline(parser, column));
    /* A sequence need not be indented further than its key. */
    const bool is_flush = next_column(yaml) == column && is_indicator(parser->at, '-');
    return cJSON_AddItemToObject(mapping, key, parse_block(yaml, column - is_flush));
}

/* Reads what is indented further than `parent`. */
static cJSON *parse_block(const Yaml *yaml, long parent)
{
    Parser *parser = yaml->parser;
    const long column = next_column(yaml);
    if (column <= parent)
        return cJSON_CreateRaw("");
    const bool is_sequence = is_indicator(parser->at, '-');
    if (!is_sequence && !starts_member(*parser))
        return parse_inline(parser, parent);

    cJSON *collection = is_sequence ? cJSON_CreateArray() : cJSON_CreateObject();
    bool valid = ++parser->depth < MAX_NESTING;
    while (valid && next_column(yaml) == column && is_indicator(parser->at, '-') == is_sequence &&
           !text_starts(parser->at, "...\n")) {
        parser->at += is_sequence;
        valid = is_sequence ? cJSON_AddItemToArray(collection, parse_block(yaml, column))
                            : parse_member(yaml, collection, column);
    }
    parser->depth--;
    if (valid && next_column(yaml) <= column)
        return collection;
    cJSON_Delete(collection);
    return NULL;
}

bool yaml_parse(Parser *parser, cJSON *root)
{
    const Yaml yaml = {parser, parser->at};
    if (next_column(&yaml) == 0 && text_starts(parser->at, "---") &&
        is_indicator(parser->at + 2, '-'))
        parser->at += 3;
    if (next_column(&yaml) < 0)
        return true;
    autojson *document = parse_block(&yaml, -1);
    if (!cJSON_IsObject(document))
        return false;
    root->child = document->child;
    document->child = NULL;
    if (next_column(&yaml) == 0)
        scan_take(parser, "...\n");
    return next_column(&yaml) < 0;
}

/* What is not quoted stays so where that is safe, since it may be a number, a switch or null. */
static void write_scalar(Buffer *out, const char *text, bool plain)
{
    const bool is_safe = plain && *text != ':' && !text_ends(text, ":") && !text_equal(text, "-");
    write_word(out, text, is_safe ? ALPHANUMERIC "_-+.~/:" : "");
}

static void write_block(Buffer *out, const cJSON *collection, int indent)
{
    EACH_CHILD(item, collection) {
        buffer_printf(out, "%*s", indent, "");
        if (item->string != NULL)
            write_scalar(out, item->string, true);
        buffer_add(out, item->string ? ":" : "-");
        if (item->valuestring == NULL && item->child == NULL) {
            buffer_add(out, cJSON_IsArray(item) ? " []" : " {}");
        } else if (item->valuestring != NULL &&
                   (cJSON_IsString(item) || *item->valuestring != '\0')) {
            buffer_add(out, " ");
            write_scalar(out, item->valuestring, cJSON_IsRaw(item));
        }
        buffer_add(out, "\n");
        write_block(out, item, indent + 2);
    }
}

void yaml_write(Buffer *out, const cJSON *root)
{
    write_block(out, root, 0);
}
