/*
 * XML without a DTD. An element holds either text, and is then a string, or attributes and
 * elements. An attribute's name starts with @.
 */
#include "base/text.h"
#include "wrapper/settings/scan.h"

#define SPACE " \t\n"

static const struct {
    const char *entity;
    char character;
} entities[] = {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}};

/* Moves past a part from `start` to `end`, and adds what it holds to `out` unless that is NULL. */
static bool take_part(Parser *parser, const char *start, const char *end, Buffer *out)
{
    const char *inner = text_starts(parser->at, start) ? parser->at + strlen(start) : NULL;
    const char *found = inner ? strstr(inner, end) : NULL;
    if (found == NULL)
        return false;
    if (out != NULL)
        buffer_append(out, inner, (size_t)(found - inner));
    parser->at = found + strlen(end);
    return true;
}

static bool parse_character(Parser *parser, Buffer *out)
{
    for (size_t i = 0; i < COUNT(entities); i++)
        if (scan_take(parser, entities[i].entity))
            return add_character(out, (unsigned char)entities[i].character);
    if (scan_take(parser, "&#")) {
        const int base = scan_take(parser, "x") ? 16 : 10;
        char *end;
        const unsigned long character = strtoul(parser->at, &end, base);
        parser->at = end;
        return scan_take(parser, ";") && add_character(out, character);
    }
    if (*parser->at == '\0' || is_one_of(*parser->at, "&<"))
        return false;
    buffer_append(out, parser->at++, 1);
    return true;
}

static char *parse_name(Parser *parser, const char *prefix)
{
    const char *start = parser->at;
    scan_skip(parser, ALPHANUMERIC "_-.:");
    autofree char *name = xasprintf("%s%.*s", prefix, (int)(parser->at - start), start);
    scan_skip(parser, SPACE);
    return text_equal(name, prefix) ? NULL : steal(&name);
}

static bool parse_attribute(Parser *parser, cJSON *element)
{
    autofree char *name = parse_name(parser, "@");
    if (name == NULL || !scan_take(parser, "="))
        return false;
    scan_skip(parser, SPACE);
    const char *quote = *parser->at == '"' ? "\"" : "'";
    autobuffer value = {0};
    if (!scan_take(parser, quote))
        return false;
    while (!scan_take(parser, quote))
        if (!parse_character(parser, &value))
            return false;
    scan_skip(parser, SPACE);
    return cJSON_AddStringToObject(element, name, value.data ? value.data : "") != NULL;
}

static bool parse_element(Parser *parser, cJSON *parent);

/* Reads up to an end tag, or to the end of the text. */
static bool parse_content(Parser *parser, cJSON *element)
{
    autobuffer text = {0};
    buffer_add(&text, "");
    while (*parser->at != '\0' && !text_starts(parser->at, "</"))
        if (!take_part(parser, "<!--", "-->", NULL) && !take_part(parser, "<?", "?>", NULL) &&
            !take_part(parser, "<![CDATA[", "]]>", &text) &&
            !(scan_take(parser, "<") ? parse_element(parser, element)
                                     : parse_character(parser, &text)))
            return false;
    autofree char *value = trimmed(text.data, text.length);
    if (*value == '\0' || element->child != NULL || element->string == NULL)
        return *value == '\0';
    element->type = cJSON_String;
    element->valuestring = steal(&value);
    return true;
}

static bool parse_element(Parser *parser, cJSON *parent)
{
    autofree char *name = parse_name(parser, "");
    if (name == NULL || parser->depth >= MAX_NESTING)
        return false;
    cJSON *element = cJSON_AddObjectToObject(parent, name);
    while (!scan_take(parser, ">")) {
        if (scan_take(parser, "/>"))
            return true;
        if (!parse_attribute(parser, element))
            return false;
    }
    parser->depth++;
    autofree char *closed =
        parse_content(parser, element) && scan_take(parser, "</") ? parse_name(parser, "") : NULL;
    parser->depth--;
    return text_equal(closed, name) && scan_take(parser, ">");
}

bool xml_parse(Parser *parser, cJSON *root)
{
    return parse_content(parser, root) && *parser->at == '\0';
}

static void write_text(Buffer *out, const char *text)
{
    for (; *text != '\0'; text++)
        buffer_printf(out, is_one_of(*text, "<>&\"\r") ? "&#%d;" : "%c", *text);
}

static void write_elements(Buffer *out, const cJSON *parent, int indent)
{
    EACH_CHILD(element, parent) {
        if (*element->string == '@')
            continue;
        bool has_elements = false;
        buffer_printf(out, "%*s<%s", indent, "", element->string);
        EACH_CHILD(attribute, element) {
            has_elements = *attribute->string != '@';
            if (has_elements)
                break;
            buffer_printf(out, " %s=\"", attribute->string + 1);
            write_text(out, attribute->valuestring);
            buffer_add(out, "\"");
        }
        buffer_add(out, has_elements ? ">\n" : ">");
        write_text(out, element->valuestring ? element->valuestring : "");
        write_elements(out, element, indent + 2);
        buffer_printf(out, "%*s</%s>\n", has_elements ? indent : 0, "", element->string);
    }
}

void xml_write(Buffer *out, const cJSON *root)
{
    write_elements(out, root, 0);
}
