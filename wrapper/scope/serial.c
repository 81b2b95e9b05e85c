#include "wrapper/scope/serial.h"

#include "base/text.h"
#include "wrapper/scope/names.h"

enum {
    FORMAT_VERSION = 1
};

static const struct {
    const char *texts;
    const char *rules;
    size_t offset;
} host_lists[] = {
    {"allow", "allowRules", offsetof(Filter, allow)},
    {"deny", "denyRules", offsetof(Filter, deny)},
    {"limits", "limitRules", offsetof(Filter, limits)},
};

static void add_origin(cJSON *json, Origin origin)
{
    json_add_string(json, "layer", layer_name(origin.layer));
    json_add_string(json, "source", origin.source);
}

cJSON *host_rule_to_json(const HostRule *rule)
{
    cJSON *json = cJSON_CreateObject();
    autofree char *host = target_format(&rule->target);
    json_add_string(json, "host", host);
    add_origin(json, rule->origin);
    return json;
}

static void add_ports(cJSON *json, const char *name, const Ports *ports)
{
    cJSON *array = cJSON_AddArrayToObject(json, name);
    EACH(port, ports)
        cJSON_AddItemToArray(array, cJSON_CreateNumber(*port));
}

void filter_to_json(const Filter *filter, cJSON *network)
{
    for (size_t i = 0; i < COUNT(host_lists); i++) {
        const HostRules *rules = (const void *)((const char *)filter + host_lists[i].offset);
        autolist texts = host_rules_format(rules);
        json_add_list(network, host_lists[i].texts, &texts);
        cJSON *array = cJSON_AddArrayToObject(network, host_lists[i].rules);
        EACH(rule, rules)
            cJSON_AddItemToArray(array, host_rule_to_json(rule));
    }
    add_ports(network, "publish", &filter->published);
    add_ports(network, "hostPorts", &filter->host_ports);
    cJSON_AddBoolToObject(network, "ask", filter->ask);
    if (filter->is_open)
        cJSON_AddTrueToObject(network, "unfiltered");
    if (filter->gate_has_ended)
        cJSON_AddTrueToObject(network, "gateEnded");
}

cJSON *rule_to_json(const Rule *rule)
{
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "path", rule->path);
    json_add_string(json, "zone", zone_names[rule->zone].json);
    json_add_string(json, "purpose", purpose_names[rule->purpose].json);
    json_add_string(json, "kind", kind_names[rule->file_id.kind].json);
    add_origin(json, rule->origin);
    if (rule->kept_in != NULL)
        json_add_string(json, "keptIn", rule->kept_in);
    if (rule->reads_as != NULL && rule->purpose == PURPOSE_SECRET)
        cJSON_AddTrueToObject(json, "cleaned");
    if (rule->pattern != NULL)
        json_add_string(json, "pattern", rule->pattern);
    return json;
}

static void add_limits(cJSON *json, const Caps *caps)
{
    cJSON *limits = cJSON_AddObjectToObject(json, "limits");
    cJSON_AddItemToObject(limits, "memory",
                          caps->memory ? cJSON_CreateNumber((double)caps->memory)
                                       : cJSON_CreateNull());
    cJSON_AddItemToObject(limits, "processes",
                          caps->processes ? cJSON_CreateNumber((double)caps->processes)
                                          : cJSON_CreateNull());
    cJSON_AddBoolToObject(limits, "polled", caps->polled);
}

static uint64_t read_cap(const cJSON *limits, const char *name)
{
    const double value = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(limits, name));
    return value > 0 && value < (double)UINT64_MAX ? (uint64_t)value : 0;
}

static void add_watches(cJSON *json, const Watches *watches)
{
    cJSON *files = cJSON_AddArrayToObject(json, "watched");
    cJSON *folders = cJSON_AddArrayToObject(json, "state");
    EACH(watch, watches) {
        if (watch->kind == WATCH_STATE) {
            cJSON *item = cJSON_CreateObject();
            json_add_string(item, "path", watch->path);
            json_add_list(item, "data", &watch->harmless);
            cJSON_AddItemToArray(folders, item);
        } else if (watch_is_for_content(watch->kind)) {
            cJSON_AddItemToArray(files, cJSON_CreateString(watch->path));
        }
    }
}

static void add_secrets(cJSON *json, const Secrets *secrets)
{
    cJSON *array = cJSON_AddArrayToObject(json, "secrets");
    EACH(secret, secrets) {
        cJSON *item = cJSON_CreateObject();
        autolist hosts = host_rules_format(&secret->hosts);
        json_add_string(item, "name", secret->name);
        json_add_list(item, "hosts", &hosts);
        add_origin(item, secret->origin);
        cJSON_AddItemToArray(array, item);
    }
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
    filter_to_json(&scope->filter, network);
    cJSON_AddBoolToObject(json, "readOnly", scope->read_only_mode);
    cJSON_AddBoolToObject(json, "guardsMissingPaths", scope->restricts_missing);
    json_add_list(json, "environment", &scope->variables);
    add_limits(json, &scope->limits);
    add_secrets(json, &scope->secrets);

    cJSON *rules = cJSON_AddArrayToObject(json, "rules");
    EACH(rule, &scope->rules)
        cJSON_AddItemToArray(rules, rule_to_json(rule));
    cJSON *patterns = cJSON_AddArrayToObject(json, "blockedPatterns");
    EACH(pattern, &scope->patterns) {
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "pattern", pattern->text);
        json_add_string(item, "root", pattern->root);
        add_origin(item, pattern->origin);
        cJSON_AddItemToArray(patterns, item);
    }
    add_watches(json, &scope->watches);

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

static bool read_origin(const cJSON *json, Origin *origin)
{
    const char *source = json_string(json, "source");
    *origin = (Origin){0, source ? intern(source) : NULL};
    while (origin->layer < LAYER_COUNT &&
           !text_equal(layer_name(origin->layer), json_string(json, "layer")))
        origin->layer++;
    return origin->layer < LAYER_COUNT;
}

static void read_ports(const cJSON *json, const char *name, Ports *ports)
{
    for (const cJSON *item = first_item(json, name); item != NULL; item = item->next)
        ports_add(ports, (uint16_t)item->valueint);
}

bool filter_from_json(const cJSON *network, Filter *filter)
{
    for (size_t i = 0; i < COUNT(host_lists); i++) {
        HostRules *rules = (void *)((char *)filter + host_lists[i].offset);
        for (const cJSON *item = first_item(network, host_lists[i].rules); item != NULL;
             item = item->next) {
            const char *host = json_string(item, "host");
            HostRule rule;
            if (host == NULL || !target_parse(host, &rule.target) ||
                !read_origin(item, &rule.origin))
                return false;
            PUSH(rules, rule);
        }
    }
    read_ports(network, "publish", &filter->published);
    read_ports(network, "hostPorts", &filter->host_ports);
    filter->ask = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(network, "ask"));
    filter->is_open = cJSON_HasObjectItem(network, "unfiltered");
    filter->gate_has_ended = cJSON_HasObjectItem(network, "gateEnded");
    return network != NULL;
}

static bool read_rule(const cJSON *json, Scope *scope)
{
    const char *path = json_string(json, "path");
    const int zone = name_find(zone_names, ZONE_COUNT, json_string(json, "zone"));
    const int purpose = name_find(purpose_names, PURPOSE_COUNT, json_string(json, "purpose"));
    const int kind = name_find(kind_names, KIND_COUNT, json_string(json, "kind"));
    const char *kept_in = json_string(json, "keptIn");
    const char *pattern = json_string(json, "pattern");
    Origin origin;
    if (path == NULL || *path != '/' || zone < 0 || purpose < 0 || kind < 0 ||
        !read_origin(json, &origin))
        return false;
    autofree char *own = xstrdup(path);
    scope_add_rule(scope, &(Rule){.path = own,
                                  .zone = (Zone)zone,
                                  .purpose = (Purpose)purpose,
                                  .origin = origin,
                                  .file_id.kind = (FileKind)kind,
                                  .reads_as = cJSON_HasObjectItem(json, "cleaned") ? "" : NULL,
                                  .kept_in = kept_in ? intern(kept_in) : NULL,
                                  .pattern = pattern ? intern(pattern) : NULL});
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

static bool read_secret(const cJSON *json, Scope *scope)
{
    const char *name = json_string(json, "name");
    Secret secret = {0};
    if (name == NULL || !read_origin(json, &secret.origin))
        return false;
    secret.name = intern(name);
    Target host;
    for (const cJSON *item = first_item(json, "hosts"); cJSON_IsString(item); item = item->next)
        if (target_parse(item->valuestring, &host))
            host_rules_add(&secret.hosts, &host, secret.origin);
    PUSH(&scope->secrets, secret);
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
        .read_only_mode = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "readOnly")),
        .restricts_missing =
            cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "guardsMissingPaths")),
    };
    const cJSON *limits = cJSON_GetObjectItemCaseSensitive(json, "limits");
    scope->limits =
        (Caps){read_cap(limits, "memory"), read_cap(limits, "processes"),
               .polled = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(limits, "polled"))};
    if (!filter_from_json(network, &scope->filter))
        return false;
    json_read_list(json, "environment", &scope->variables);
    for (const cJSON *item = first_item(json, "rules"); item != NULL; item = item->next)
        if (!read_rule(item, scope))
            return false;
    for (const cJSON *item = first_item(json, "blockedPatterns"); item != NULL; item = item->next) {
        Origin origin;
        if (!json_string(item, "pattern") || !json_string(item, "root") ||
            !read_origin(item, &origin))
            return false;
        patterns_add(&scope->patterns, json_string(item, "pattern"), json_string(item, "root"),
                     origin);
    }
    for (const cJSON *item = first_item(json, "watched"); cJSON_IsString(item); item = item->next)
        watches_add(&scope->watches, item->valuestring, WATCH_FILE);
    for (const cJSON *item = first_item(json, "state"); json_string(item, "path");
         item = item->next) {
        AUTO(watch_free) Watch watch = {xstrdup(json_string(item, "path")), .kind = WATCH_STATE};
        json_read_list(item, "data", &watch.harmless);
        watches_add_copy(&scope->watches, &watch);
    }
    for (const cJSON *item = first_item(json, "secrets"); item != NULL; item = item->next)
        if (!read_secret(item, scope))
            return false;
    for (const cJSON *item = first_item(json, "notices"); item != NULL; item = item->next)
        if (!read_notice(item, scope))
            return false;
    return mode >= 0 && scope->name && scope->label && scope->shell && scope->home && scope->folder;
}
