#include "wrapper/config/merge.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "wrapper/config/preset.h"
#include "wrapper/config/schema.h"

#define MANAGED_FILE MANAGED_FOLDER "/managed.json"

typedef struct {
    const Config *managed;
    const char *config_folder;
    Merged *merged;
    List seen_features;
    Error *error;
} Merger;

static bool add_layer(Merger *merger, const Config *layer);

static bool is_absent(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static bool read_managed(Config *layer, const char *config_folder, Error *error)
{
    struct stat status;
    if (is_absent(MANAGED_FILE))
        return true;
    if (stat(MANAGED_FILE, &status) == 0 &&
        (status.st_uid != 0 || status.st_mode & (S_IWGRP | S_IWOTH)))
        return fail(error, _("%s must belong to root and be writable by nobody else"),
                    MANAGED_FILE);
    if (!schema_read_file((Origin){LAYER_MANAGED, MANAGED_FILE}, layer, error))
        return false;
    /* A misspelt feature would forbid nothing. */
    EACH(entry, layer) {
        autopreset feature = {0};
        if (entry->key == KEY_FORBID && !preset_read(config_folder, entry, &feature, error))
            return false;
    }
    return true;
}

bool layers_read_shared(Layers *layers, const char *config_folder, Error *error)
{
    autofree char *settings = path_join(config_folder, "settings.json");
    return (is_absent(settings) || schema_read_file((Origin){LAYER_SETTINGS, intern(settings)},
                                                    &layers->settings, error)) &&
           read_managed(&layers->managed, config_folder, error);
}

static bool add_feature(Merger *merger, const Preset *feature, const Entry *entry)
{
    Merged *merged = merger->merged;
    if (config_has(merger->managed, KEY_FORBID, feature->name)) {
        autofree char *origin = origin_describe(entry->origin, NULL);
        return fail(merger->error, _("the feature %s (%s) is forbidden by %s"), feature->name,
                    origin, MANAGED_FILE);
    }
    if (!preset_applies_here(feature)) {
        list_add(&merged->without_effect, feature->name);
        return true;
    }
    if (merged->read_only_mode && config_has(&feature->layer, KEY_TRAITS, TRAIT_CREDENTIALS)) {
        list_add(&merged->dropped, feature->name);
        return true;
    }
    const bool way_out = config_has(&feature->layer, KEY_TRAITS, TRAIT_WAY_OUT);
    list_add(way_out ? &merged->ways_out : &merged->features, feature->name);
    return add_layer(merger, &feature->layer);
}

static bool add_layer(Merger *merger, const Config *layer)
{
    EACH(entry, layer) {
        const bool is_feature = entry->key == KEY_ENABLE;
        if ((!is_feature && entry->key != KEY_PRESETS) ||
            !list_add_new(is_feature ? &merger->seen_features : &merger->merged->presets,
                          entry->value))
            continue;
        autopreset preset = {0};
        if (!preset_read(merger->config_folder, entry, &preset, merger->error) ||
            !(is_feature ? add_feature(merger, &preset, entry) : add_layer(merger, &preset.layer)))
            return false;
    }
    config_append(&merger->merged->config, layer);
    return true;
}

/* A project file can turn read-only mode on, but not off. */
static bool wants_read_only_mode(const Layers *layers)
{
    const char *saved = config_value(&layers->launcher, KEY_READ_ONLY_MODE);
    return text_equal(saved ? saved : config_value(&layers->settings, KEY_READ_ONLY_MODE),
                      "true") ||
           config_has(&layers->project, KEY_READ_ONLY_MODE, "true") ||
           config_has(&layers->command_line, KEY_READ_ONLY_MODE, "true");
}

bool merge_layers(const Layers *layers, const char *config_folder, Merged *merged, Error *error)
{
    Merger merger = {.managed = &layers->managed,
                     .config_folder = config_folder,
                     .merged = merged,
                     .error = error};
    merged->read_only_mode = wants_read_only_mode(layers);
    const bool complete =
        preset_add_defaults(&merged->config, error) && add_layer(&merger, &layers->settings) &&
        add_layer(&merger, &layers->launcher) && add_layer(&merger, &layers->project) &&
        add_layer(&merger, &layers->command_line) && add_layer(&merger, &layers->managed) &&
        add_layer(&merger, &layers->live);
    list_free(&merger.seen_features);
    return complete;
}

void layers_free(Layers *layers)
{
    config_free(&layers->settings);
    config_free(&layers->launcher);
    config_free(&layers->project);
    config_free(&layers->command_line);
    config_free(&layers->managed);
}

void merged_free(Merged *merged)
{
    config_free(&merged->config);
    list_free(&merged->presets);
    list_free(&merged->features);
    list_free(&merged->ways_out);
    list_free(&merged->without_effect);
    list_free(&merged->dropped);
}
