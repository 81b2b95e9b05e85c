#include "wrapper/config/json.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/text.h"

typedef struct {
    const char *position;
    const char *cause;
} SyntaxError;

/* Finds what cJSON would accept and misread, or recurse too deeply into. */
static SyntaxError precheck(const char *text, const char *end)
{
    int depth = 0;
    bool in_string = false;
    bool escaped = false;
    for (size_t length; text < end; text += length) {
        uint32_t character;
        if ((length = text_decode(text, &character)) == 0)
            return (SyntaxError){text, N_("this is not UTF-8 text; save the file as UTF-8")};
        if (escaped && text_starts(text, "u0000"))
            return (SyntaxError){text - 1, N_("a string cannot hold a NUL character")};
        if (!escaped && character == '"')
            in_string = !in_string;
        escaped = in_string && !escaped && character == '\\';
        if (in_string)
            continue;
        depth += (character == '{' || character == '[') - (character == '}' || character == ']');
        if (depth > JSON_MAX_DEPTH)
            return (SyntaxError){text, N_("the JSON is nested too deeply")};
        const char *next = character == ',' ? text + 1 + strspn(text + 1, " \t\r\n") : text;
        if (next > text && (*next == '}' || *next == ']'))
            return (SyntaxError){
                text, N_("this is not valid JSON, which has no comma after the last item")};
        if (character == '\'' || character == 0x201c || character == 0x201d || character == 0x201e)
            return (SyntaxError){
                text, N_("this is not valid JSON, which has only straight double quotes")};
        if (character == '/' || character == '#')
            return (SyntaxError){text, N_("this is not valid JSON, which has no comments")};
    }
    return (SyntaxError){0};
}

static void report(SyntaxError syntax, const char *text, const char *path, Error *error)
{
    size_t line = 1;
    size_t column = 1;
    for (text = text_without_bom(text); text < syntax.position; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xc0) != 0x80);
    }
    fail(error, "%s:%zu:%zu: %s", path, line, column, translate(syntax.cause));
}

cJSON *json_parse(const char *text, size_t length, const char *path, Error *error)
{
    SyntaxError syntax = precheck(text, text + length);
    if (syntax.cause == NULL) {
        cJSON *json = cJSON_ParseWithOpts(text, &syntax.position, true);
        if (json != NULL)
            return json;
        syntax.cause = text[strspn(text, " \t\r\n")] == '\0'
                           ? N_("the file is empty; the least it can hold is {}")
                           : N_("this is not valid JSON");
    }
    report(syntax, text, path, error);
    return NULL;
}

char *json_read_text(const char *path, size_t *length, Error *error)
{
    char *text = file_read(path, JSON_MAX_BYTES, length);
    if (text == NULL && errno == EFBIG)
        fail(error, _("%s is too large: the limit is 1 MiB"), path);
    else if (text == NULL)
        fail(error, _("cannot read %s: %s"), path, translate_errno(errno));
    return text;
}

cJSON *json_read(const char *path, Error *error)
{
    size_t length;
    autofree char *text = json_read_text(path, &length, error);
    return text ? json_parse(text, length, path, error) : NULL;
}

List json_documents_in(const char *folder)
{
    autolist files = folder_list(folder, DT_UNKNOWN);
    List names = {0};
    EACH(file, &files)
        if (**file != '.' && text_ends(*file, ".json"))
            list_take(&names, text_before(*file, ".json"));
    list_sort(&names);
    return names;
}

void json_free(cJSON **json)
{
    cJSON_Delete(*json);
}

const char *json_string(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
}

void json_read_list(const cJSON *object, const char *name, List *list)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(object, name);
    for (const cJSON *item = array ? array->child : NULL; item != NULL; item = item->next)
        if (cJSON_IsString(item))
            list_add(list, item->valuestring);
}

void json_add_string(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_list(cJSON *object, const char *name, const List *list)
{
    cJSON *array = cJSON_AddArrayToObject(object, name);
    EACH(item, list)
        cJSON_AddItemToArray(array, cJSON_CreateString(*item));
}

char *json_format(const cJSON *json)
{
    autofree char *text = cJSON_Print(json);
    return xasprintf("%s\n", text);
}

void json_init(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = xmalloc, .free_fn = free});
}
