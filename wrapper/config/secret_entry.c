#include "wrapper/config/secret_entry.h"

cJSON *secret_item_from_value(const char *value)
{
    if (*value == '{')
        return cJSON_Parse(value);
    autofree char *name = xstrndup(value, strcspn(value, "@"));
    autolist hosts = list_split(value + strlen(name), "@,");
    cJSON *item = cJSON_CreateObject();
    json_add_string(item, "name", name);
    if (hosts.count > 0)
        json_add_list(item, "hosts", &hosts);
    return item;
}

SecretEntry secret_entry_parse(const char *value)
{
    autojson *item = secret_item_from_value(value);
    SecretEntry entry = {xstrdup(json_string(item, "name")),
                         .file = xstrdup(json_string(item, "file")),
                         .line = xstrdup(json_string(item, "command"))};
    json_read_list(item, "hosts", &entry.hosts);
    json_read_list(item, "command", &entry.command);
    return entry;
}

bool secret_entry_has_source(const SecretEntry *entry)
{
    return entry->file != NULL || entry->line != NULL || entry->command.count > 0;
}

void secret_entry_free(SecretEntry *entry)
{
    free(entry->name);
    list_free(&entry->hosts);
    free(entry->file);
    free(entry->line);
    list_free(&entry->command);
    *entry = (SecretEntry){0};
}

char *secret_item_summary(const cJSON *item)
{
    const char *name = json_string(item, "name");
    autolist hosts = {0};
    json_read_list(item, "hosts", &hosts);
    autofree char *joined = list_join(&hosts, ",");
    return name ? xasprintf("%s%s%s", name, hosts.count > 0 ? "@" : "", joined) : NULL;
}

char *secret_item_to_value(const cJSON *item)
{
    return cJSON_HasObjectItem(item, "file") || cJSON_HasObjectItem(item, "command")
               ? cJSON_PrintUnformatted(item)
               : secret_item_summary(item);
}
