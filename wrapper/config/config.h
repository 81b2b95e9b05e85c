/* Settings as a list of entries. A Config holds one layer, or all layers in order. */
#pragma once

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
    LAYER_LIVE, /* what the user has allowed or revoked since the start */
    LAYER_COUNT
} Layer;

typedef struct {
    Layer layer;
    const char *source; /* interned: the file, or the name of a built-in preset; may be NULL */
} Origin;

/* Stands for an empty list of ports or secrets in the managed policy, and can name neither. */
#define NO_ITEMS "-"
#define LIVE_ORIGIN ((Origin){LAYER_LIVE, NULL})

/* The values of KEY_TRAITS: what a feature is or does beyond its paths and variables. */
#define TRAIT_CREDENTIALS "credentials"
#define TRAIT_WAY_OUT "way-out"
#define TRAIT_MACOS_ONLY "macos-only"
#define TRAIT_LINUX_ONLY "linux-only"
#define TRAIT_CLIPBOARD "clipboard"
#define TRAIT_CLIPBOARD_COPY "clipboard-copy"
#define TRAIT_SIGNING "signing"
#define TRAIT_NESTING "nesting"
#define TRAIT_GIT_CONFIG "git-config"

/* The values in KEY_STATE_BY_PROJECT: how an agent names the folder of a project's transcripts. */
#define NAMING_DASHES "dashes"
#define NAMING_PERCENT "percent"
#define NAMING_MARKER "marker:"

/* Within a layer, entries stand in this order: the workspace outranks a grant of the same path. */
typedef enum {
    KEY_SCHEMA,
    KEY_VERSION,
    KEY_NAME,
    KEY_LAUNCHER,
    KEY_TERMINAL,
    KEY_PRESETS,
    KEY_ENABLE,
    KEY_FORBID,
    KEY_INVISIBLE,
    KEY_PRIVATE,
    KEY_PRIVATE_DATA,
    KEY_STATE_FOLDERS,
    KEY_STATE_DATA,
    KEY_STATE_BY_PROJECT,
    KEY_STATE_PRIVATE,
    KEY_STATE_PROTECTED,
    KEY_STATE_SETTINGS,
    KEY_STATE_HARMLESS_KEYS,
    KEY_WRITABLE,
    KEY_READ_ONLY,
    KEY_BLOCKED,
    KEY_BLOCKED_PATTERNS,
    KEY_PRIVATE_KEYS,
    KEY_PROTECTED,
    KEY_SOCKETS,
    KEY_DEVICES,
    KEY_LINKS,
    KEY_CREATED,
    KEY_CLEANED_FILES,
    KEY_CLEANED_PLACES,
    KEY_CLEANED_VARIABLES,
    KEY_WATCHED_FILES,
    KEY_WATCHED_SETTINGS,
    KEY_WATCHED_KEYS,
    KEY_NETWORK_MODE,
    KEY_ALLOW,
    KEY_DENY,
    KEY_ASK,
    KEY_PUBLISH,
    KEY_HOST_PORTS,
    KEY_MEMORY,
    KEY_PROCESSES,
    KEY_CHECKPOINTS,
    KEY_UNDO_SIZE,
    KEY_UNDO_FILE_SIZE,
    KEY_UNDO_FREE,
    KEY_UNDO_DAYS,
    KEY_SHELL,
    KEY_STARTUP_FILES,
    KEY_LOADED_FILES,
    KEY_TRUST_RECORDS,
    KEY_PROGRAM_FOLDERS,
    KEY_WORKING_DIRECTORY,
    KEY_UNLESS_PASSED,
    KEY_PASS_ENVIRONMENT,
    KEY_PASS_ONLINE,
    KEY_ENVIRONMENT,
    KEY_SECRETS,
    KEY_PROGRAMS,
    KEY_READ_ONLY_MODE,
    KEY_MONITOR_ACCESS,
    KEY_QUESTIONS,
    KEY_DECLINED,
    KEY_SERVICES,
    KEY_ALLOWANCES,
    KEY_ONLINE_ALLOWANCES,
    KEY_APPENDED_PROFILES,
    KEY_DESCRIPTION,
    KEY_AGENT_COMMAND,
    KEY_AGENT_ARGUMENTS,
    KEY_AGENT_OPTIONS,
    KEY_AGENT_MERGED,
    KEY_AGENT_SIGN_IN,
    KEY_TRAITS,
    KEY_COUNT
} Key;

typedef struct {
    Key key;
    char *value; /* a list gives an entry for each item; objects give NAME=VALUE, or JSON */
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

/* The command of the agent whose preset `origin` is, or NULL if it is no agent's. */
const char *config_agent_of(const Config *config, Origin origin);
/* Whether any layer gives `key` this value. */
bool config_has(const Config *config, Key key, const char *value);

/* Whether a layer is written for many machines, so that its paths may be patterns or missing. */
bool layer_is_preset(Layer layer);
/* Whether it can make the user's choices stricter, but not looser. */
bool layer_only_tightens(Layer layer);
/* The layer's name in JSON output. */
const char *layer_name(Layer layer);
/* Where a setting came from, in the user's language. The caller frees it. */
char *origin_describe(Origin origin, const char *home);
