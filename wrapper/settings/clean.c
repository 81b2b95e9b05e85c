#include "wrapper/settings/clean.h"

#include <strings.h>

#include "base/text.h"
#include "wrapper/settings/names.h"
#include "wrapper/settings/scan.h"
#include "wrapper/settings/value.h"

#define MISE "mise"
#define VARIABLE_NAME ALPHANUMERIC "_"

enum {
    MAX_SAFE_DIGITS = 5
};

static bool json_parse_object(Parser *parser, cJSON *root)
{
    autojson *document = cJSON_ParseWithOpts(parser->at, &parser->at, true);
    if (!cJSON_IsObject(document))
        return false;
    root->child = document->child;
    document->child = NULL;
    return true;
}

static void json_write_object(Buffer *out, const cJSON *root)
{
    autofree char *text = json_format(root);
    buffer_add(out, text);
}

typedef struct {
    const char *name;
    bool (*parse)(Parser *parser, cJSON *root);
    void (*write)(Buffer *out, const cJSON *root);
    bool has_comments; /* that start with # */
} Syntax;

static const Syntax syntaxes[] = {
    {"npmrc", npmrc_parse, npmrc_write, true},
    {"ini", ini_parse, ini_write, true},
    {"yarnrc", yarnrc_parse, yarnrc_write, true},
    {"env", env_parse, env_write, true},
    {"properties", properties_parse, properties_write, true},
    {"toml", toml_parse, toml_write, true},
    {MISE, toml_parse, toml_write, true},
    {"yaml", yaml_parse, yaml_write, true},
    {"json", json_parse_object, json_write_object, false},
    {"xml", xml_parse, xml_write, false},
};

typedef struct {
    const Audience *audience;
    Cleaned *result;
} Filter;

static bool is_switch(const char *value)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "null", ""};
    for (size_t i = 0; i < COUNT(words); i++)
        if (strcasecmp(value, words[i]) == 0)
            return true;
    return false;
}

/* Whether each ${NAME} in `text` is set inside, and has no fallback, which could be a secret. */
static bool has_its_variables(const Filter *filter, const char *text)
{
    for (const char *at = text; (at = strstr(at, "${")) != NULL; at++) {
        autofree char *name = xstrndup(at + 2, strspn(at + 2, VARIABLE_NAME));
        const char end = at[2 + strlen(name)];
        /* Maven's ${user.home} is no variable. */
        if (end != '.' && (end != '}' || list_value(filter->audience->environment, name) == NULL))
            return false;
    }
    return true;
}

static bool is_only_a_variable(const Filter *filter, const char *value)
{
    return text_starts(value, "${") &&
           text_equal(value + 2 + strspn(value + 2, VARIABLE_NAME), "}") &&
           has_its_variables(filter, value);
}

/* A name can be a URL, as in //HOST/PATH/:always-auth, or a token on a line of its own. */
static bool is_safe_name(const Filter *filter, const char *name)
{
    const bool has_host = text_starts(name, "//");
    const char *colon = strrchr(name, ':');
    const bool has_key = has_host && colon != NULL && consists_of(colon + 1, VARIABLE_NAME "-") &&
                         !consists_of(colon + 1, "0123456789");
    autofree char *head = xstrndup(name, has_key ? (size_t)(colon - name) : strlen(name));
    autofree char *url = xasprintf("%s%s", has_host ? "https:" : "", head);
    if (strpbrk(name, "\r\n") != NULL || !has_its_variables(filter, name))
        return false;
    if (strstr(url, "://") == NULL)
        return setting_kind(name) > SETTING_OUTSIDE ? strchr(name, '/') == NULL
                                                    : !value_looks_random(name, strlen(name));
    autofree char *clean = value_clean(strstr(url, "://"), true);
    return text_equal(clean, strstr(url, "://"));
}

/* The value that may be shown, or NULL. */
static char *filter_value(const Filter *filter, const char *name, const char *value,
                          SettingKind kind)
{
    if (is_switch(value) || (kind != SETTING_OUTSIDE && is_only_a_variable(filter, value)))
        return xstrdup(value);
    if (kind == SETTING_SECRET || kind == SETTING_OUTSIDE)
        return NULL;
    if (kind == SETTING_UNKNOWN) {
        if (consists_of(value, "0123456789") && strlen(value) <= MAX_SAFE_DIGITS)
            return xstrdup(value);
        if (consists_of(name, VARIABLE_NAME "-."))
            list_add_new(&filter->result->unknown, name);
        return NULL;
    }
    autofree char *clean = value_clean(value, kind == SETTING_ADDRESS || kind == SETTING_PROXY ||
                                                  kind == SETTING_ENTRIES);
    if (clean == NULL || !has_its_variables(filter, clean)) {
        list_add_new(&filter->result->lost, name);
        return NULL;
    }
    if (strstr(clean, "/" WITHHELD) != NULL && strstr(value, "/" WITHHELD) == NULL)
        list_add_new(&filter->result->lost, name);
    if (kind == SETTING_PATH && is_one_of(*clean, "/~"))
        list_add_new(&filter->result->paths, clean);
    return steal(&clean);
}

/* `around` is the kind of `parent`. NuGet names a setting in an attribute beside its value. */
static SettingKind kind_of(const cJSON *item, const cJSON *parent, SettingKind around)
{
    if (item->string == NULL ||
        (around == SETTING_PROXY && !cJSON_IsObject(item) && name_matches(item->string, "http*")))
        return around;
    if (around == SETTING_ENTRIES && !text_equal(item->string, "repository"))
        return cJSON_IsObject(item) ? SETTING_UNKNOWN : SETTING_ADDRESS;
    const char *beside = text_equal(item->string, "@value") ? json_string(parent, "@key") : NULL;
    if (beside != NULL && around == SETTING_TABLE)
        return SETTING_ADDRESS;
    const SettingKind own = setting_kind(beside ? beside : item->string);
    /* Maven's profiles, unlike Cargo's, hold properties of any meaning. */
    const bool inherits = around == SETTING_TABLE && !text_equal(item->string, "properties");
    return own == SETTING_UNKNOWN && inherits ? SETTING_TABLE : own;
}

static bool filter_item(const Filter *filter, cJSON *item, const char *name, SettingKind kind);

/* False if nothing of use is left. A table whose "value" is gone would be an error to its tool. */
static bool filter_children(const Filter *filter, cJSON *parent, const char *name, SettingKind kind)
{
    const bool was_empty = parent->child == NULL;
    bool is_whole = true;
    for (cJSON *item = parent->child, *next; item != NULL; item = next) {
        next = item->next;
        /* The names in Cargo's [env] are other programs' variables. */
        const SettingKind own =
            text_equal(name, "env") && !cJSON_IsArray(parent)
                ? setting_kind(item->string) == SETTING_SECRET ? SETTING_SECRET : SETTING_UNKNOWN
                : kind_of(item, parent, kind);
        const bool is_table =
            cJSON_IsObject(item) && item->string && consists_of(item->string, VARIABLE_NAME "-.@");
        const bool is_safe = item->string == NULL || is_table || is_safe_name(filter, item->string);
        if (is_safe && filter_item(filter, item, item->string ? item->string : name, own))
            continue;
        if (!is_safe && own > SETTING_OUTSIDE)
            list_add_new(&filter->result->lost, *name ? name : "?");
        is_whole = is_whole && item->string != NULL && !name_matches(item->string, "value @value");
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
    }
    /* A list of arguments is wrong, and may hold the secret itself, once one of them is gone. */
    const bool may_lack = kind == SETTING_ADDRESS || kind == SETTING_ENTRIES;
    return was_empty || (parent->child != NULL && (is_whole || may_lack));
}

static bool filter_item(const Filter *filter, cJSON *item, const char *name, SettingKind kind)
{
    if (kind == SETTING_PROXY && !filter->audience->online)
        return false;
    if (cJSON_IsObject(item) || cJSON_IsArray(item))
        return kind != SETTING_SECRET && filter_children(filter, item, name, kind);
    if (item->valuestring == NULL) /* JSON's own values, and npm's name without a value */
        return cJSON_IsBool(item) || kind > SETTING_OUTSIDE;
    char *value = filter_value(filter, name, item->valuestring, kind);
    free(item->valuestring);
    item->valuestring = value;
    return value != NULL;
}

/*
 * mise's files are mostly tools and tasks, with names of the user's choice. So only what looks like
 * a credential is taken out.
 */
static void remove_credentials(cJSON *parent, bool has_variables, Cleaned *result)
{
    for (cJSON *item = parent->child, *next; item != NULL; item = next) {
        next = item->next;
        const char *name = item->string ? item->string : "";
        const char *value = cJSON_GetStringValue(item);
        const bool is_checked = value != NULL && (has_variables || strpbrk(value, " =/") != NULL);
        autofree char *clean = is_checked ? value_clean(value, false) : xstrdup(value);
        const bool is_secret = has_variables && setting_kind(name) == SETTING_SECRET &&
                               !cJSON_IsRaw(item) && (value == NULL || !is_switch(value));
        remove_credentials(item, has_variables || name_matches(name, "*env vars settings"), result);
        if (!is_secret && text_equal(clean, value))
            continue;
        if (!is_secret && clean != NULL) {
            cJSON_SetValuestring(item, clean);
            continue;
        }
        if (consists_of(name, VARIABLE_NAME "-."))
            list_add_new(is_secret ? &result->unknown : &result->lost, name);
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
    }
}

/* Gives the text with \n at the end of each line, up to the first byte that is no text. */
static char *normalize(const char *bytes, size_t length, bool *is_text)
{
    autofree char *copy = xstrndup(bytes, length);
    Buffer text = {0};
    const char *at = text_without_bom(copy);
    for (size_t size; *at != '\0'; at += size) {
        uint32_t character = 0;
        size = MAX(text_decode(at, &character), 1);
        /* Some tools end a line at these, and others do not. */
        if (((unsigned char)*at < ' ' && !is_one_of(*at, "\t\r\n")) || *at == 0x7f ||
            character == 0x85 || character == 0x2028 || character == 0x2029)
            break;
        if (!text_starts(at, "\r\n"))
            buffer_append(&text, *at == '\r' ? "\n" : at, size);
    }
    *is_text = (size_t)(at - copy) == length;
    return buffer_finish(&text);
}

static void write_header(Buffer *out, const Cleaned *result)
{
    buffer_add(out,
               "# " CLEANED_MARK ": no credentials, no comments. Change the original outside.\n");
    autofree char *names = list_join(&result->unknown, ", ");
    if (result->unknown.count > 0)
        buffer_printf(out, "# Left out, as they are unknown and might be secret: %s\n", names);
}

Cleaned settings_clean(const char *syntax_name, const char *bytes, size_t length,
                       const Audience *audience)
{
    const Syntax *syntax = syntaxes;
    while (syntax < syntaxes + COUNT(syntaxes) && !text_equal(syntax->name, syntax_name))
        syntax++;
    Cleaned result = {.line = 1};
    bool is_text;
    autofree char *text = normalize(bytes, length, &is_text);
    autojson *root = cJSON_CreateObject();
    Parser parser = {.at = is_text ? text : text + strlen(text)};
    if (!is_text || syntax == syntaxes + COUNT(syntaxes) || !syntax->parse(&parser, root)) {
        for (const char *at = text; at < parser.at; at++)
            result.line += *at == '\n';
        return result;
    }
    /* Maven insists on its outermost element, even if that is empty. */
    autofree char *outermost =
        syntax->parse == xml_parse && root->child ? xstrdup(root->child->string) : NULL;
    if (text_equal(syntax_name, MISE))
        remove_credentials(root, false, &result);
    else
        filter_children(&(Filter){audience, &result}, root, "", SETTING_UNKNOWN);
    if (root->child == NULL && outermost != NULL)
        cJSON_AddObjectToObject(root, outermost);
    Buffer out = {0};
    if (syntax->has_comments)
        write_header(&out, &result);
    syntax->write(&out, root);
    result.text = buffer_finish(&out);
    return result;
}

Cleaned settings_clean_variable(const char *name, const char *value, const Audience *audience)
{
    Cleaned result = {0};
    const Filter filter = {audience, &result};
    const SettingKind kind = setting_kind(name);
    if (is_safe_name(&filter, name) && (kind != SETTING_PROXY || audience->online))
        result.text = filter_value(&filter, name, value, kind);
    return result;
}

void cleaned_free(Cleaned *cleaned)
{
    free(cleaned->text);
    list_free(&cleaned->unknown);
    list_free(&cleaned->lost);
    list_free(&cleaned->paths);
}
