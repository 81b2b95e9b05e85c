#include "wrapper/watch/command_keys.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"
#include "wrapper/config/json.h"

static bool is_wanted(const char *parent, const char *name, const List *keys, const char *folder)
{
    if (name == NULL || !list_has(keys, name))
        return false;
    autofree char *exception = xasprintf("!$PWD.%s", name);
    return parent == NULL || !text_equal(parent, folder) || !list_has(keys, exception);
}

static void extract_json(const cJSON *parent, const char *way, const List *keys, const char *folder,
                         List *found)
{
    for (const cJSON *member = parent->child; member != NULL; member = member->next) {
        const bool wanted = is_wanted(parent->string, member->string, keys, folder);
        if (member->child == NULL && !(wanted && (cJSON_IsString(member) || cJSON_IsTrue(member))))
            continue;
        autofree char *longer =
            xasprintf("%.500s/%.200s", way, member->string ? member->string : "");
        autofree char *value = wanted ? cJSON_PrintUnformatted(member) : NULL;
        if (wanted)
            list_take(found, xasprintf("%s=%s", longer, value));
        else
            extract_json(member, longer, keys, folder, found);
    }
}

static bool mentions(const char *line, const List *keys)
{
    EACH(key, keys)
        if (strstr(line, *key) != NULL)
            return true;
    return strchr(line, '\\') != NULL;
}

/*
 * Takes too much rather than too little: all from a line that mentions a key, up to the next table
 * that does not.
 */
static void extract_toml(const char *text, const List *keys, List *found)
{
    autolist lines = list_split(text, "\r\n");
    bool within = false;
    const bool has_long_strings = strstr(text, "\"\"\"") != NULL || strstr(text, "'''") != NULL;
    EACH(line, &lines) {
        const bool is_table =
            **line == '[' && isalpha((unsigned char)(*line)[1]) && !has_long_strings;
        autofree char *name = xstrndup(*line, is_table ? strcspn(*line, "\"") : strlen(*line));
        within = (within && !is_table) || mentions(name, keys);
        if (within)
            list_add(found, *line);
    }
}

char *command_keys_extract(const char *text, bool is_toml, const List *keys, const char *folder)
{
    autolist found = {0};
    autojson *json = is_toml ? NULL : cJSON_ParseWithOpts(text, NULL, true);
    if (is_toml) {
        extract_toml(text, keys, &found);
    } else if (json != NULL && strstr(text, "\\u0000") == NULL) {
        extract_json(json, "", keys, folder, &found);
        list_sort(&found);
    } else {
        list_add(&found, text);
    }
    return list_join(&found, "\n");
}
