/* Settings as a list of entries. One layer is a Config, and so are all layers laid end to end. */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

typedef enum {
    LAYER_BUILT_IN,
    LAYER_PRESET,
    LAYER_FEATURE,
    LAYER_USER_PRESET,
    LAYER_SETTINGS,
    LAYER_LAUNCHER,
    LAYER_PROJECT,
    LAYER_COMMAND_LINE,
    LAYER_MANAGED,
    LAYER_COUNT
} Layer;

typedef struct {
    Layer layer;
    const char *source; /* interned: the file, or the name of a built-in preset; may be NULL */
} Origin;

/* Within a layer, entries stand in this order: the workspace outranks a grant of the same path. */
typedef enum {
    KEY_SCHEMA,
    KEY_VERSION,
    KEY_NAME,
    KEY_TERMINAL,
    KEY_INVISIBLE,
    KEY_PRIVATE,
    KEY_WRITABLE,
    KEY_READ_ONLY,
    KEY_BLOCKED,
    KEY_PRIVATE_KEYS,
    KEY_NETWORK_MODE,
    KEY_SHELL,
    KEY_STARTUP_FILES,
    KEY_LOADED_FILES,
    KEY_PROGRAM_FOLDERS,
    KEY_WORKING_DIRECTORY,
    KEY_PASS_ENVIRONMENT,
    KEY_PASS_ONLINE,
    KEY_ENVIRONMENT,
    KEY_COUNT
} Key;

typedef struct {
    Key key;
    char *value; /* a list gives an entry for each item; variables are NAME=VALUE */
    Origin origin;
} Entry;

typedef struct {
    Entry *items;
    size_t count;
} Config;

#define autoconfig AUTO(config_free) Config

void config_add(Config *config, Key key, const char *value, Origin origin);
/* Copies the entries of `layer` to the end of `config`, in the order of their keys. */
void config_append(Config *config, const Config *layer);
void config_free(Config *config);

/* The entry that decides a single value, and its value. NULL if no layer sets it. */
const Entry *config_last(const Config *config, Key key);
const char *config_value(const Config *config, Key key);

/* Whether a layer is data that describes many machines: its paths may be patterns, or missing. */
bool layer_is_preset(Layer layer);
/* The layer's name in JSON output. */
const char *layer_name(Layer layer);
/* Where a setting came from, in the user's language. The caller frees it. */
char *origin_describe(Origin origin, const char *home);
