#include "wrapper/config/preset.h"

#include "banner/catalogue.h"
#include "base/embedded.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "wrapper/config/schema.h"
#include "wrapper/config/system.h"

extern const Embedded preset_files[];

static const char *const folders[PRESET_KIND_COUNT] = {
    [PRESET_AGENT] = "agents/",
    [PRESET_TOOLCHAIN] = "toolchains/",
    [PRESET_FEATURE] = "features/",
};

static bool read_embedded(const char *text, Origin origin, Config *layer, Error *error)
{
    autojson *document = cJSON_Parse(text);
    return schema_read(document, origin, layer, error);
}

bool preset_add_defaults(Config *config, Error *error)
{
    autoconfig layer = {0};
    for (const Embedded *file = preset_files; file->name != NULL; file++)
        if (text_starts(file->name, "defaults/") &&
            !read_embedded(file->text, (Origin){LAYER_BUILT_IN, NULL}, &layer, error))
            return false;
    config_append(config, &layer);
    return true;
}

static List names_of(const char *config_folder, PresetKind kind)
{
    autofree char *own = path_join(config_folder, "presets");
    if (kind == PRESET_USERS)
        return json_documents_in(own);
    List names = {0};
    for (const Embedded *file = preset_files; file->name != NULL; file++)
        if (text_starts(file->name, folders[kind]))
            list_take(&names, text_before(path_name(file->name), ".json"));
    return names;
}

static bool read_named(const char *config_folder, PresetKind kind, const char *name, Preset *preset,
                       Error *error)
{
    *preset = (Preset){.name = xstrdup(name), .kind = kind};
    if (kind == PRESET_USERS) {
        autofree char *path = xasprintf("%s/presets/%s.json", config_folder, name);
        return schema_read_file((Origin){LAYER_USER_PRESET, intern(path)}, &preset->layer, error);
    }
    autofree char *wanted = xasprintf("%s%s.json", folders[kind], name);
    const Origin origin = {kind == PRESET_FEATURE ? LAYER_FEATURE : LAYER_PRESET, intern(name)};
    return read_embedded(embedded_text(preset_files, wanted), origin, &preset->layer, error);
}

static bool refuse_unknown(const char *config_folder, const Entry *entry, Error *error)
{
    autofree char *origin = origin_describe(entry->origin, NULL);
    if (entry->key == KEY_PRESETS)
        fail(error, _("there is no preset \"%s\" (%s)"), entry->value, origin);
    else
        fail(error, _("there is no feature \"%s\" (%s)"), entry->value, origin);

    autofree char *nearest = NULL;
    size_t least = 3; /* a name that is this many edits away is no likely typo */
    for (PresetKind kind = 0; kind < PRESET_KIND_COUNT; kind++) {
        autolist names = names_of(config_folder, kind);
        EACH(name, &names) {
            if (text_distance(*name, entry->value) >= least)
                continue;
            least = text_distance(*name, entry->value);
            free(nearest);
            nearest = xasprintf("%s %s", kind == PRESET_FEATURE ? "--enable" : "--preset", *name);
        }
    }
    return nearest ? advise(error, _("Did you mean %s?"), nearest)
                   : advise(error, "%s", _("See scopeshelf list --presets"));
}

bool preset_read(const char *config_folder, const Entry *entry, Preset *preset, Error *error)
{
    static const PresetKind order[] = {PRESET_USERS, PRESET_AGENT, PRESET_TOOLCHAIN,
                                       PRESET_FEATURE};
    for (size_t i = 0; i < COUNT(order); i++) {
        if ((order[i] == PRESET_FEATURE) != (entry->key != KEY_PRESETS))
            continue;
        autolist names = names_of(config_folder, order[i]);
        if (list_has(&names, entry->value))
            return read_named(config_folder, order[i], entry->value, preset, error);
    }
    return refuse_unknown(config_folder, entry, error);
}

bool presets_read(const char *config_folder, PresetKind kind, Presets *presets, Error *error)
{
    autolist names = names_of(config_folder, kind);
    list_sort(&names);
    EACH(name, &names) {
        PUSH(presets, (Preset){0});
        if (!read_named(config_folder, kind, *name, &presets->items[presets->count - 1], error))
            return false;
    }
    return true;
}

bool preset_applies_here(const Preset *preset)
{
    return !config_has(&preset->layer, KEY_TRAITS,
                       system_selected() == SYSTEM_MACOS ? TRAIT_LINUX_ONLY : TRAIT_MACOS_ONLY);
}

void preset_free(Preset *preset)
{
    free(preset->name);
    config_free(&preset->layer);
}

void presets_free(Presets *presets)
{
    EACH(preset, presets)
        preset_free(preset);
    free(presets->items);
}
