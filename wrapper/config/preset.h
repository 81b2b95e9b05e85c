/* Presets and features: the data in presets/, which is compiled in, and the user's own. */
#pragma once

#include "base/error.h"
#include "wrapper/config/config.h"

typedef enum {
    PRESET_AGENT,
    PRESET_TOOLCHAIN,
    PRESET_USERS,
    PRESET_FEATURE,
    PRESET_KIND_COUNT
} PresetKind;

typedef struct {
    char *name;
    PresetKind kind;
    Config layer;
} Preset;

typedef struct {
    Preset *items;
    size_t count;
} Presets;

#define autopreset AUTO(preset_free) Preset
#define autopresets AUTO(presets_free) Presets

/* Adds what applies to every sandbox. */
bool preset_add_defaults(Config *config, Error *error);
/* Reads what a KEY_PRESETS or KEY_ENABLE entry names. A user's preset hides a built-in one. */
bool preset_read(const char *config_folder, const Entry *entry, Preset *preset, Error *error);
/* Adds all presets of one kind, sorted by name. */
bool presets_read(const char *config_folder, PresetKind kind, Presets *presets, Error *error);

/* False for a feature that means nothing on this system. */
bool preset_applies_here(const Preset *preset);

void preset_free(Preset *preset);
void presets_free(Presets *presets);
