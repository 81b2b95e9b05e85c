/* The formats with one setting to a line. */
#include "base/text.h"
#include "wrapper/settings/scan.h"

#define NPM_BARE ALPHANUMERIC "_-.,:/@~^*+${}[]"

/* Gives the next line that is neither empty nor a comment, and stays at its start; or NULL. */
static char *peek_line(Parser *parser, const char *comment_marks)
{
    while (*parser->at != '\0') {
        const size_t length = strcspn(parser->at, "\n");
        autofree char *line = trimmed(parser->at, length);
        if (*line != '\0' && !is_one_of(*line, comment_marks))
            return steal(&line);
        parser->at += length + (parser->at[length] != '\0');
    }
    return NULL;
}

static void skip_line(Parser *parser)
{
    parser->at += strcspn(parser->at, "\n");
}

/* A key or value as unsafe() in npm's package "ini" reads it; NULL if it is JSON but no string. */
static char *npm_word(const char *start, size_t length)
{
    autofree char *word = trimmed(start, length);
    length = strlen(word);
    if (length > 1 && is_one_of(*word, "\"'") && word[length - 1] == *word) {
        autofree char *inner = *word == '"' ? xstrdup(word) : xstrndup(word + 1, length - 2);
        autojson *json = cJSON_ParseWithOpts(inner, NULL, true);
        if (cJSON_IsArray(json) || cJSON_IsObject(json))
            return NULL;
        return xstrdup(cJSON_IsString(json) ? json->valuestring : inner);
    }
    autobuffer text = {0};
    buffer_add(&text, "");
    for (const char *at = word; *at != '\0' && !is_one_of(*at, ";#"); at++) {
        at += *at == '\\' && is_one_of(at[1], "\\;#");
        buffer_append(&text, at, 1);
    }
    return trimmed(text.data, text.length);
}

bool npmrc_parse(Parser *parser, cJSON *root)
{
    for (cJSON *section = root;; skip_line(parser)) {
        autofree char *line = peek_line(parser, ";#");
        if (line == NULL)
            return true;
        const bool is_header = *parser->at == '[' && strcspn(line, "]") + 1 == strlen(line);
        const char *sign = is_header ? NULL : strchr(line, '=');
        autofree char *key =
            is_header ? npm_word(line + 1, strlen(line) - 2) : npm_word(line, strcspn(line, "="));
        autofree char *value = sign ? npm_word(sign + 1, strlen(sign + 1)) : NULL;
        if (key == NULL || (sign != NULL && value == NULL))
            return false;
        if (is_header)
            section = cJSON_AddObjectToObject(root, key);
        else if (sign != NULL)
            cJSON_AddStringToObject(section, key, value);
        else
            cJSON_AddNullToObject(section, key);
    }
}

void npmrc_write(Buffer *out, const cJSON *root)
{
    EACH_CHILD(item, root) {
        if (cJSON_IsObject(item)) {
            buffer_add(out, "[");
            write_word(out, item->string, ALPHANUMERIC "_-.");
            buffer_add(out, "]\n");
            npmrc_write(out, item);
            continue;
        }
        write_word(out, item->string, NPM_BARE);
        buffer_add(out, "=");
        if (!text_equal(item->valuestring, ""))
            write_word(out, item->valuestring ? item->valuestring : "true", NPM_BARE "=");
        buffer_add(out, "\n");
    }
}

/* As Python's configparser reads it: a line that is indented further continues the value. */
bool ini_parse(Parser *parser, cJSON *root)
{
    for (cJSON *section = NULL;;) {
        autofree char *line = peek_line(parser, ";#");
        if (line == NULL)
            return true;
        const size_t length = strcspn(line, "=:");
        if (*line == '[' && strchr(line, ']') != NULL) {
            *strrchr(line, ']') = '\0';
            section = cJSON_AddObjectToObject(root, line + 1);
            skip_line(parser);
            continue;
        }
        if (section == NULL || length == 0 || line[length] == '\0')
            return false;
        const size_t indent = strspn(parser->at, BLANKS);
        autofree char *key = trimmed(line, length);
        autobuffer value = {0};
        buffer_add(&value, line + length + 1 + strspn(line + length + 1, BLANKS));
        for (;;) {
            skip_line(parser);
            autofree char *more = peek_line(parser, ";#");
            if (more == NULL || strspn(parser->at, BLANKS) <= indent)
                break;
            buffer_printf(&value, "\n%s", more);
        }
        cJSON_AddStringToObject(section, key, value.data);
    }
}

void ini_write(Buffer *out, const cJSON *root)
{
    EACH_CHILD(section, root) {
        buffer_printf(out, "[%s]\n", section->string);
        EACH_CHILD(item, section) {
            buffer_printf(out, "%s = ", item->string);
            for (const char *at = item->valuestring; *at != '\0'; at++)
                buffer_printf(out, *at == '\n' ? "%c    " : "%c", *at);
            buffer_add(out, "\n");
        }
    }
}

static char *yarn_word(Parser *parser, const char *ends)
{
    if (*parser->at == '"')
        return scan_quoted(parser);
    const size_t length = strcspn(parser->at, ends);
    parser->at += length;
    return length > 0 ? xstrndup(parser->at - length, length) : NULL;
}

/* Yarn 1 has KEY VALUE, with or without a colon. Its nested form is not used for settings. */
bool yarnrc_parse(Parser *parser, cJSON *root)
{
    for (;;) {
        autofree char *line = peek_line(parser, "#");
        if (line == NULL)
            return true;
        autofree char *key = yarn_word(parser, " \t\n:");
        scan_skip(parser, BLANKS ":");
        const bool is_quoted = *parser->at == '"';
        autofree char *value = *parser->at == '\'' ? NULL : yarn_word(parser, " \t\n");
        if (key == NULL || value == NULL || !scan_ends_line(parser))
            return false;
        (is_quoted ? cJSON_AddStringToObject : cJSON_AddRawToObject)(root, key, value);
    }
}

void yarnrc_write(Buffer *out, const cJSON *root)
{
    EACH_CHILD(item, root) {
        write_word(out, item->string, ALPHANUMERIC "_-.");
        buffer_add(out, " ");
        write_word(out, item->valuestring, cJSON_IsRaw(item) ? ALPHANUMERIC : "");
        buffer_add(out, "\n");
    }
}

/* Go takes each line as it is, and ignores those that are no assignment to a name in capitals. */
bool env_parse(Parser *parser, cJSON *root)
{
    for (;; skip_line(parser)) {
        autofree char *line = peek_line(parser, "#");
        if (line == NULL)
            return true;
        char *sign = strchr(line, '=');
        if (sign == NULL || *parser->at < 'A' || *parser->at > 'Z')
            continue;
        *sign = '\0';
        cJSON_AddStringToObject(root, line, sign + 1);
    }
}

void env_write(Buffer *out, const cJSON *root)
{
    EACH_CHILD(item, root)
        buffer_printf(out, "%s=%s\n", item->string, item->valuestring);
}

static char *property_word(Parser *parser, const char *ends)
{
    autobuffer word = {0};
    while (*parser->at != '\0' && !is_one_of(*parser->at, ends)) {
        if (scan_take(parser, "\\\n")) {
            scan_skip(parser, BLANKS);
        } else if (scan_take(parser, "\\") && is_one_of(*parser->at, "tnru")) {
            if (!scan_escape(parser, &word))
                return NULL;
        } else if (*parser->at != '\0') {
            buffer_append(&word, parser->at++, 1);
        }
    }
    return buffer_finish(&word);
}

/* As java.util.Properties reads it. */
bool properties_parse(Parser *parser, cJSON *root)
{
    for (;;) {
        autofree char *line = peek_line(parser, "#!");
        if (line == NULL)
            return true;
        scan_skip(parser, BLANKS);
        autofree char *key = property_word(parser, " \t\n=:");
        scan_skip(parser, BLANKS);
        parser->at += is_one_of(*parser->at, "=:");
        scan_skip(parser, BLANKS);
        autofree char *value = key ? property_word(parser, "\n") : NULL;
        if (value == NULL)
            return false;
        cJSON_AddStringToObject(root, key, value);
    }
}

static void write_property_word(Buffer *out, const char *word, const char *escaped)
{
    for (const char *at = word; *at != '\0'; at++) {
        if ((unsigned char)*at < ' ')
            buffer_printf(out, "\\u%04x", (unsigned)*at);
        else
            buffer_printf(
                out, is_one_of(*at, escaped) || (at == word && *at == ' ') ? "\\%c" : "%c", *at);
    }
}

void properties_write(Buffer *out, const cJSON *root)
{
    EACH_CHILD(item, root) {
        write_property_word(out, item->string, "\\ =:#!");
        buffer_add(out, "=");
        write_property_word(out, item->valuestring, "\\");
        buffer_add(out, "\n");
    }
}
