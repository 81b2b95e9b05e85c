#include "wrapper/config/config.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"

static const struct {
    const char *name;
    const char *description;
} layers[LAYER_COUNT] = {
    [LAYER_BUILT_IN] = {"built-in", N_("built in")},
    [LAYER_PRESET] = {"preset", N_("preset")},
    [LAYER_FEATURE] = {"feature", N_("feature")},
    [LAYER_USER_PRESET] = {"user-preset", N_("your preset")},
    [LAYER_SETTINGS] = {"settings", N_("settings")},
    [LAYER_LAUNCHER] = {"launcher", N_("launcher")},
    [LAYER_PROJECT] = {"project", N_("project file")},
    [LAYER_COMMAND_LINE] = {"command-line", N_("command line")},
    [LAYER_MANAGED] = {"managed", N_("managed policy")},
    [LAYER_LIVE] = {"live", N_("changed in the running sandbox")},
};

void config_add(Config *config, Key key, const char *value, Origin origin)
{
    PUSH(config, (Entry){.key = key, .value = xstrdup(value), .origin = origin});
}

void config_append(Config *config, const Config *layer)
{
    for (Key key = 0; key < KEY_COUNT; key++)
        EACH(entry, layer)
            if (entry->key == key)
                config_add(config, key, entry->value, entry->origin);
}

void config_free(Config *config)
{
    EACH(entry, config)
        free(entry->value);
    free(config->items);
    *config = (Config){0};
}

const Entry *config_last(const Config *config, Key key)
{
    for (size_t i = config->count; i > 0; i--)
        if (config->items[i - 1].key == key)
            return &config->items[i - 1];
    return NULL;
}

const char *config_value(const Config *config, Key key)
{
    const Entry *entry = config_last(config, key);
    return entry ? entry->value : NULL;
}

const char *config_agent_of(const Config *config, Origin origin)
{
    EACH(entry, config)
        if (entry->key == KEY_AGENT_COMMAND && entry->origin.source == origin.source)
            return entry->value;
    return NULL;
}

bool config_has(const Config *config, Key key, const char *value)
{
    EACH(entry, config)
        if (entry->key == key && text_equal(entry->value, value))
            return true;
    return false;
}

bool layer_is_preset(Layer layer)
{
    return layer == LAYER_BUILT_IN || layer == LAYER_PRESET || layer == LAYER_FEATURE ||
           layer == LAYER_USER_PRESET;
}

bool layer_only_tightens(Layer layer)
{
    return layer == LAYER_PROJECT || layer == LAYER_MANAGED;
}

const char *layer_name(Layer layer)
{
    return layers[layer].name;
}

char *origin_describe(Origin origin, const char *home)
{
    const char *layer = translate(layers[origin.layer].description);
    autofree char *source = origin.source ? path_abbreviate(origin.source, home) : NULL;
    return source ? xasprintf("%s %s", layer, source) : xstrdup(layer);
}
