/* Turns entries into a JSON document: the reverse of schema.c. */
#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/schema.h"
#include "wrapper/config/secret_entry.h"

static cJSON *get_or_create(cJSON *parent, const char *name, cJSON *(*create)(void))
{
    if (cJSON_GetObjectItemCaseSensitive(parent, name) == NULL)
        cJSON_AddItemToObject(parent, name, create());
    return cJSON_GetObjectItemCaseSensitive(parent, name);
}

static void set(cJSON *object, const char *name, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, name);
    cJSON_AddItemToObject(object, name, value);
}

bool schema_can_write(const Entry *entry, Error *error)
{
    autofree char *valid = text_repair(entry->value);
    /* A variable's value may be a secret. */
    const size_t shown =
        strcspn(entry->value, keys[entry->key].shape == SHAPE_VARIABLES ? "=" : "");
    return text_equal(valid, entry->value) ||
           fail(error, _("cannot save %.*s: it is not UTF-8, which JSON files must be"), (int)shown,
                entry->value);
}

void schema_write_entry(cJSON *document, const Entry *entry)
{
    const KeyInfo *key = &keys[entry->key];
    autolist names = list_split(key->name, ".");
    cJSON *section =
        names.count > 1 ? get_or_create(document, names.items[0], cJSON_CreateObject) : document;
    const char *name = names.items[names.count - 1];

    if (key->shape == SHAPE_NUMBERS) {
        cJSON_AddItemToArray(get_or_create(section, name, cJSON_CreateArray),
                             cJSON_CreateNumber(strtod(entry->value, NULL)));
    } else if (key->shape == SHAPE_TEXTS) {
        cJSON_AddItemToArray(get_or_create(section, name, cJSON_CreateArray),
                             cJSON_CreateString(entry->value));
    } else if (key->shape == SHAPE_SECRETS) {
        cJSON_AddItemToArray(get_or_create(section, name, cJSON_CreateArray),
                             secret_item_from_value(entry->value));
    } else if (key->shape == SHAPE_NAMED_LISTS) {
        autofree char *list = assignment_name(entry->value);
        cJSON_AddItemToArray(get_or_create(get_or_create(section, name, cJSON_CreateObject), list,
                                           cJSON_CreateArray),
                             cJSON_CreateString(entry->value + strlen(list) + 1));
    } else if (key->shape == SHAPE_VARIABLES) {
        autofree char *variable = assignment_name(entry->value);
        set(get_or_create(section, name, cJSON_CreateObject), variable,
            cJSON_CreateString(entry->value + strlen(variable) + 1));
    } else if (key->shape == SHAPE_SWITCH) {
        set(section, name, cJSON_CreateBool(text_equal(entry->value, "true")));
    } else if (key->shape == SHAPE_NUMBER) {
        set(section, name, cJSON_CreateNumber(strtod(entry->value, NULL)));
    } else {
        set(section, name, cJSON_CreateString(entry->value));
    }
}

void schema_remove_item(cJSON *document, const Entry *entry)
{
    autolist names = list_split(keys[entry->key].name, ".");
    const char *value = entry->value;
    if (keys[entry->key].shape == SHAPE_NAMED_LISTS) {
        list_take(&names, assignment_name(value));
        value = strchr(value, '=') + 1;
    }
    cJSON *list = document;
    EACH(name, &names)
        list = cJSON_GetObjectItemCaseSensitive(list, *name);
    for (int i = cJSON_GetArraySize(list) - 1; i >= 0; i--) {
        const cJSON *item = cJSON_GetArrayItem(list, i);
        autofree char *secret = entry->key == KEY_SECRETS ? secret_item_to_value(item) : NULL;
        if (text_equal(secret ? secret : cJSON_GetStringValue(item), value))
            cJSON_DeleteItemFromArray(list, i);
    }
}

void schema_remove_key(cJSON *document, Key key)
{
    autolist names = list_split(keys[key].name, ".");
    cJSON *section =
        names.count > 1 ? cJSON_GetObjectItemCaseSensitive(document, names.items[0]) : document;
    cJSON_DeleteItemFromObjectCaseSensitive(section, names.items[names.count - 1]);
    if (names.count > 1 && cJSON_GetArraySize(section) == 0)
        cJSON_DeleteItemFromObjectCaseSensitive(document, names.items[0]);
}

cJSON *schema_write(const Config *layer)
{
    autoconfig ordered = {0};
    config_append(&ordered, layer);
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "version", SCHEMA_VERSION);
    EACH(entry, &ordered)
        schema_write_entry(document, entry);
    return document;
}
