#include "wrapper/watch/harmless_keys.h"

#include <fnmatch.h>

#include "base/buffer.h"
#include "base/text.h"
#include "wrapper/config/json.h"

#define BARE_KEY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

/* What is known of a key after some of its names. */
typedef struct {
    bool is_harmless;
    List rests; /* of the harmless keys that go on from here */
} Position;

static void position_free(Position *position)
{
    list_free(&position->rests);
}

static Position descend(const Position *from, const char *name, const char *folder)
{
    Position to = {.is_harmless = from->is_harmless};
    EACH(key, &from->rests) {
        autofree char *first = xstrndup(*key, strcspn(*key, "."));
        const char *rest = *key + strlen(first);
        if (text_equal(first, "$PWD") ? !text_equal(name, folder) : fnmatch(first, name, 0) != 0)
            continue;
        if (*rest == '\0')
            to.is_harmless = true;
        else
            list_add(&to.rests, rest + 1);
    }
    return to;
}

static bool repeats_a_name(const cJSON *object)
{
    autolist names = {0};
    for (const cJSON *member = object->child; member != NULL; member = member->next)
        list_add(&names, member->string);
    list_sort(&names);
    for (size_t i = 1; i < names.count; i++)
        if (text_equal(names.items[i - 1], names.items[i]))
            return true;
    return false;
}

/*
 * Members are sorted, because an agent may save them in another order. If a name is repeated, the
 * last member replaces the others, so the order and even an empty member count.
 */
static char *remove_from_json(const cJSON *object, const Position *position, const char *folder)
{
    if (repeats_a_name(object))
        return cJSON_PrintUnformatted(object);
    autolist kept = {0};
    for (const cJSON *member = object->child; member != NULL; member = member->next) {
        AUTO(position_free) Position inner = descend(position, member->string, folder);
        if (inner.is_harmless)
            continue;
        autofree char *value = cJSON_IsObject(member) && inner.rests.count > 0
                                   ? remove_from_json(member, &inner, folder)
                                   : cJSON_PrintUnformatted(member);
        if (!text_equal(value, "") && !text_equal(value, "{}"))
            list_take(&kept,
                      xasprintf("%zu:%s=(%s)", strlen(member->string), member->string, value));
    }
    list_sort(&kept);
    return list_join(&kept, ",");
}

static const char *skip_string(const char *at)
{
    const char quotes[] = {*at, *at, *at, '\0'};
    const size_t length = text_starts(at, quotes) ? 3 : 1;
    for (at += length; *at != '\0' && strncmp(at, quotes, length) != 0; at++)
        at += *at == '\\' && *quotes == '"' && at[1] != '\0';
    /* A long string's text may end in quotes of its own. */
    return length == 3 ? at + strspn(at, quotes) : at + (*at != '\0');
}

/* A table's header or an assignment ends with the first line that leaves nothing open. */
static const char *skip_statement(const char *at)
{
    for (long open = 0; *at != '\0' && (*at != '\n' || open > 0);) {
        open += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (*at == '"' || *at == '\'')
            at = skip_string(at);
        else
            at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    return at;
}

/* Follows the dotted key at `at`. A name with an escape in it matches nothing. */
static Position descend_dotted(const Position *from, const char *at, const char *folder)
{
    Position position = {.is_harmless = from->is_harmless};
    list_extend(&position.rests, &from->rests);
    for (bool more = true; more && position.rests.count > 0; more = *at++ == '.') {
        at += strspn(at, " \t");
        const size_t quoted = *at == '"' || *at == '\'';
        const size_t length =
            quoted ? strcspn(at + 1, *at == '"' ? "\"\\" : "'") : strspn(at, BARE_KEY);
        if (quoted && at[1 + length] != *at) {
            list_free(&position.rests);
            return (Position){.is_harmless = position.is_harmless};
        }
        autofree char *name = xstrndup(at + quoted, length);
        const Position next = descend(&position, name, folder);
        position_free(&position);
        position = next;
        at += length + 2 * quoted;
        at += strspn(at, " \t");
    }
    return position;
}

static char *remove_from_toml(const char *text, const Position *root, const char *folder)
{
    Buffer kept = {0};
    AUTO(position_free) Position table = {0};
    list_extend(&table.rests, &root->rests);
    autofree char *header = NULL; /* until it has been kept */
    for (const char *at = text; *(at += strspn(at, " \t\r\n")) != '\0';) {
        const char *start = at;
        at = skip_statement(at);
        autofree char *statement = xstrndup(start, (size_t)(at - start));
        if (*statement == '[') {
            position_free(&table);
            table = descend_dotted(root, statement + strspn(statement, "["), folder);
            free(header);
            header = steal(&statement);
        }
        AUTO(position_free)
        Position key = descend_dotted(&table, statement ? statement : "", folder);
        const bool matters = statement ? *statement != '#' && !key.is_harmless
                                       : !table.is_harmless && table.rests.count == 0;
        if (matters) {
            autofree char *first = steal(&header);
            buffer_printf(&kept, "%s\n%s\n", first ? first : "", statement ? statement : "");
        }
    }
    return buffer_finish(&kept);
}

char *harmless_keys_remove(const char *text, bool is_toml, const List *keys, const char *folder)
{
    const Position root = {.rests = *keys};
    if (is_toml)
        return remove_from_toml(text, &root, folder);
    autojson *json = cJSON_ParseWithOpts(text, NULL, true);
    return cJSON_IsObject(json) && strstr(text, "\\u0000") == NULL
               ? remove_from_json(json, &root, folder)
               : xasprintf("%s%s", *text ? "?" : "", text);
}
