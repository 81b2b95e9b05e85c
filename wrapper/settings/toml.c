/* TOML 1.1. */
#include "base/text.h"
#include "wrapper/settings/scan.h"

#define BARE_KEY ALPHANUMERIC "_-"

static cJSON *parse_value(Parser *parser);

static char *parse_long_string(Parser *parser, const char *quotes)
{
    autobuffer text = {0};
    scan_take(parser, "\n");
    /* The text may end in quotes of its own. */
    while (!text_starts(parser->at, quotes) || parser->at[3] == *quotes) {
        if (*parser->at == '\0')
            return NULL;
        if (*quotes != '"' || !scan_take(parser, "\\"))
            buffer_append(&text, parser->at++, 1);
        else if (parser->at[strspn(parser->at, BLANKS)] == '\n')
            scan_skip(parser, BLANKS "\n");
        else if (!scan_escape(parser, &text))
            return NULL;
    }
    parser->at += 3;
    return buffer_finish(&text);
}

/* A string on one line, or else a run of the characters `bare`. */
static char *parse_word(Parser *parser, const char *bare)
{
    if (*parser->at == '"')
        return scan_quoted(parser);
    const bool is_literal = scan_take(parser, "'");
    const char *start = parser->at;
    const size_t length = is_literal ? strcspn(start, "'\n") : strspn(start, bare);
    parser->at += length;
    return (is_literal ? scan_take(parser, "'") : length > 0) ? xstrndup(start, length) : NULL;
}

/* The table of that name, which is made if it is missing. Of an array of tables, the last one. */
static cJSON *enter(cJSON *table, const char *name)
{
    cJSON *found = cJSON_GetObjectItemCaseSensitive(table, name);
    if (found == NULL)
        return cJSON_AddObjectToObject(table, name);
    if (cJSON_IsArray(found))
        found = cJSON_GetArrayItem(found, cJSON_GetArraySize(found) - 1);
    return cJSON_IsObject(found) ? found : NULL;
}

/* Reads a dotted key. Gives its last name, and moves `table` to where that belongs. */
static char *parse_key(Parser *parser, cJSON **table)
{
    for (int depth = 0; depth < MAX_NESTING && *table != NULL; depth++) {
        scan_skip(parser, BLANKS);
        autofree char *name = parse_word(parser, BARE_KEY);
        scan_skip(parser, BLANKS);
        if (name == NULL || !scan_take(parser, "."))
            return steal(&name);
        *table = enter(*table, name);
    }
    return NULL;
}

static bool parse_assignment(Parser *parser, cJSON *table)
{
    autofree char *name = parse_key(parser, &table);
    if (name == NULL || cJSON_GetObjectItemCaseSensitive(table, name) || !scan_take(parser, "="))
        return false;
    scan_skip(parser, BLANKS);
    return cJSON_AddItemToObject(table, name, parse_value(parser));
}

static cJSON *parse_collection(Parser *parser, cJSON *collection, const char *end)
{
    bool valid = ++parser->depth < MAX_NESTING;
    for (bool may_go_on = true; valid; may_go_on = scan_take(parser, ",")) {
        scan_skip_comments(parser, BLANKS "\n");
        if (scan_take(parser, end)) {
            parser->depth--;
            return collection;
        }
        valid = may_go_on &&
                (cJSON_IsArray(collection) ? cJSON_AddItemToArray(collection, parse_value(parser))
                                           : parse_assignment(parser, collection));
        if (valid)
            scan_skip_comments(parser, BLANKS "\n");
    }
    cJSON_Delete(collection);
    return NULL;
}

static cJSON *parse_value(Parser *parser)
{
    if (scan_take(parser, "["))
        return parse_collection(parser, cJSON_CreateArray(), "]");
    if (scan_take(parser, "{"))
        return parse_collection(parser, cJSON_CreateObject(), "}");
    const bool is_string = is_one_of(*parser->at, "\"'");
    const char *quotes = *parser->at == '"' ? "\"\"\"" : "'''";
    autofree char *text = scan_take(parser, quotes) ? parse_long_string(parser, quotes)
                                                    : parse_word(parser, BARE_KEY "+.:");
    if (text == NULL || is_string)
        return text ? cJSON_CreateString(text) : NULL;
    static const char *const words[] = {"true", "false", "inf", "nan"};
    return TEXT_AMONG(text, words) || is_one_of(*text, "0123456789+-") ? cJSON_CreateRaw(text)
                                                                       : NULL;
}

static cJSON *parse_header(Parser *parser, cJSON *table)
{
    const bool is_array = scan_take(parser, "[");
    autofree char *name = parse_key(parser, &table);
    if (name == NULL || !scan_take(parser, is_array ? "]]" : "]"))
        return NULL;
    if (is_array) {
        cJSON *found = cJSON_GetObjectItemCaseSensitive(table, name);
        if (found != NULL && !cJSON_IsArray(found))
            return NULL;
        cJSON_AddItemToArray(found ? found : cJSON_AddArrayToObject(table, name),
                             cJSON_CreateObject());
    }
    return enter(table, name);
}

bool toml_parse(Parser *parser, cJSON *root)
{
    for (cJSON *table = root;;) {
        scan_skip_comments(parser, BLANKS "\n");
        if (*parser->at == '\0')
            return true;
        if (scan_take(parser, "["))
            table = parse_header(parser, root);
        else if (!parse_assignment(parser, table))
            return false;
        if (table == NULL || !scan_ends_line(parser))
            return false;
    }
}

static void write_item(Buffer *out, const cJSON *item)
{
    if (item->string != NULL) {
        write_word(out, item->string, BARE_KEY);
        buffer_add(out, " = ");
    }
    if (item->valuestring != NULL) {
        write_word(out, item->valuestring, cJSON_IsRaw(item) ? BARE_KEY "+.:" : "");
        return;
    }
    buffer_add(out, cJSON_IsArray(item) ? "[" : "{");
    EACH_CHILD(inner, item) {
        write_item(out, inner);
        buffer_add(out, inner->next ? ", " : "");
    }
    buffer_add(out, cJSON_IsArray(item) ? "]" : "}");
}

/* `prefix` is the table's dotted name and a dot, or "" for the root. */
static void write_table(Buffer *out, const cJSON *table, const char *prefix)
{
    EACH_CHILD(item, table) {
        if (!cJSON_IsObject(item)) {
            write_item(out, item);
            buffer_add(out, "\n");
        }
    }
    EACH_CHILD(item, table) {
        if (!cJSON_IsObject(item))
            continue;
        autobuffer name = {0};
        buffer_add(&name, prefix);
        write_word(&name, item->string, BARE_KEY);
        buffer_printf(out, "[%s]\n", name.data);
        buffer_add(&name, ".");
        write_table(out, item, name.data);
    }
}

void toml_write(Buffer *out, const cJSON *root)
{
    write_table(out, root, "");
}
