#include "wrapper/scope/serial.h"

#include "base/text.h"
#include "wrapper/scope/names.h"

enum {
    FORMAT_VERSION = 1
};

cJSON *rule_to_json(const Rule *rule)
{
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "path", rule->path);
    json_add_string(json, "zone", zone_names[rule->zone].json);
    json_add_string(json, "purpose", purpose_names[rule->purpose].json);
    json_add_string(json, "kind", kind_names[rule->identity.kind].json);
    json_add_string(json, "layer", layer_name(rule->origin.layer));
    json_add_string(json, "source", rule->origin.source);
    return json;
}

cJSON *scope_to_json(const Scope *scope)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", FORMAT_VERSION);
    json_add_string(json, "name", scope->name);
    json_add_string(json, "label", scope->label);
    json_add_string(json, "launcher", scope->launcher);
    json_add_string(json, "shell", scope->shell);
    json_add_string(json, "home", scope->home);
    json_add_string(json, "workspace", scope->workspace);
    json_add_string(json, "folder", scope->folder);
    cJSON *network = cJSON_AddObjectToObject(json, "network");
    json_add_string(network, "mode", network_names[scope->network].json);
    json_add_list(network, "allow", &scope->allowed_hosts);
    json_add_list(network, "deny", &scope->denied_hosts);
    cJSON_AddBoolToObject(json, "readOnly", scope->review);
    cJSON_AddBoolToObject(json, "guardsMissingPaths", scope->guards_missing);
    json_add_list(json, "environment", &scope->variables);

    cJSON *rules = cJSON_AddArrayToObject(json, "rules");
    EACH(rule, &scope->rules)
        cJSON_AddItemToArray(rules, rule_to_json(rule));
    cJSON *notices = cJSON_AddArrayToObject(json, "notices");
    EACH(notice, &scope->notices) {
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "kind", notice_names[notice->kind].json);
        json_add_string(item, "subject", notice->subject);
        cJSON_AddItemToArray(notices, item);
    }
    return json;
}

static const cJSON *first_item(const cJSON *json, const char *name)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(json, name);
    return cJSON_IsArray(array) ? array->child : NULL;
}

static bool read_rule(const cJSON *json, Scope *scope)
{
    const char *path = json_string(json, "path");
    const char *source = json_string(json, "source");
    const int zone = name_find(zone_names, ZONE_COUNT, json_string(json, "zone"));
    const int purpose = name_find(purpose_names, PURPOSE_COUNT, json_string(json, "purpose"));
    const int kind = name_find(kind_names, KIND_COUNT, json_string(json, "kind"));
    Layer layer = 0;
    while (layer < LAYER_COUNT && !text_equal(layer_name(layer), json_string(json, "layer")))
        layer++;
    if (path == NULL || zone < 0 || purpose < 0 || kind < 0 || layer == LAYER_COUNT)
        return false;
    PUSH(&scope->rules, (Rule){.path = xstrdup(path),
                               .zone = (Zone)zone,
                               .purpose = (Purpose)purpose,
                               .origin = {layer, source ? intern(source) : NULL},
                               .identity.kind = (Kind)kind});
    return true;
}

static bool read_notice(const cJSON *json, Scope *scope)
{
    const int kind = name_find(notice_names, NOTICE_COUNT, json_string(json, "kind"));
    const char *subject = json_string(json, "subject");
    if (kind < 0 || subject == NULL)
        return false;
    scope_notice(scope, (NoticeKind)kind, subject);
    return true;
}

bool scope_from_json(const cJSON *json, Scope *scope)
{
    const cJSON *network = cJSON_GetObjectItemCaseSensitive(json, "network");
    const int mode = name_find(network_names, NETWORK_COUNT, json_string(network, "mode"));
    *scope = (Scope){
        .name = xstrdup(json_string(json, "name")),
        .label = xstrdup(json_string(json, "label")),
        .launcher = xstrdup(json_string(json, "launcher")),
        .shell = xstrdup(json_string(json, "shell")),
        .home = xstrdup(json_string(json, "home")),
        .workspace = xstrdup(json_string(json, "workspace")),
        .folder = xstrdup(json_string(json, "folder")),
        .network = mode < 0 ? NETWORK_OFF : (Network)mode,
        .review = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "readOnly")),
        .guards_missing =
            cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "guardsMissingPaths")),
    };
    json_read_list(network, "allow", &scope->allowed_hosts);
    json_read_list(network, "deny", &scope->denied_hosts);
    json_read_list(json, "environment", &scope->variables);
    for (const cJSON *item = first_item(json, "rules"); item != NULL; item = item->next)
        if (!read_rule(item, scope))
            return false;
    for (const cJSON *item = first_item(json, "notices"); item != NULL; item = item->next)
        if (!read_notice(item, scope))
            return false;
    return mode >= 0 && scope->name && scope->label && scope->shell && scope->home && scope->folder;
}
