#include "wrapper/config/keys.h"

#include <ctype.h>

#include "banner/catalogue.h"
#include "base/list.h"
#include "base/text.h"

enum {
    BUILT_IN = 1U << LAYER_BUILT_IN,
    PRESETS = BUILT_IN | 1U << LAYER_PRESET | 1U << LAYER_FEATURE | 1U << LAYER_USER_PRESET,
    USERS = 1U << LAYER_SETTINGS | 1U << LAYER_LAUNCHER | 1U << LAYER_COMMAND_LINE,
    FEATURE = 1U << LAYER_FEATURE,
    AGENTS = 1U << LAYER_PRESET | 1U << LAYER_USER_PRESET,
    OWNERS = PRESETS | USERS,
    PROJECT = 1U << LAYER_PROJECT,
    MANAGED = 1U << LAYER_MANAGED,
    ANY = (1U << LAYER_COUNT) - 1,
};

static const char *check_version(const char *value)
{
    return text_equal(value, "1") ? NULL : N_("the only format version is 1");
}

static const char *check_text(const char *value)
{
    if (*value == '\0')
        return N_("it is empty");
    return strlen(value) < PATH_MAX ? NULL : N_("it is too long");
}

static const char *check_path(const char *value)
{
    if (value[0] == '~' && value[1] != '\0' && value[1] != '/')
        return N_("~ stands only for your own home; write the whole path");
    return check_text(value);
}

/* A relative path would name a file in the workspace, which a cloned repository could supply. */
static const char *check_absolute_path(const char *value)
{
    return *value == '/' || *value == '~' ? check_path(value) : N_("it must start with / or ~/");
}

static const char *check_mode(const char *value)
{
    return text_equal(value, "open") || text_equal(value, "filter") || text_equal(value, "off")
               ? NULL
               : N_("it must be open, filter or off");
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

static const char *check_assignment(const char *value)
{
    const size_t length = name_length(value);
    if (length == 0 || value[length] != '=')
        return N_("a variable's name has only letters, digits and _");
    return text_starts(value, "SCOPESHELF=") ? N_("scopeshelf sets this variable itself") : NULL;
}

static const char *check_glob(const char *value)
{
    value += *value == '!';
    autofree char *framed = xasprintf("/%s/", value);
    if (value[strspn(value, "./")] == '\0' || strpbrk(value, "\r\n") != NULL)
        return N_("write one pattern, such as *.pem or /config/secrets/");
    if (text_starts(value, "~/") || strstr(framed, "/../") != NULL)
        return N_("a pattern applies only in the workspace; block other paths by name");
    return NULL;
}

static const char *check_name_pattern(const char *value)
{
    const char *rest = value + name_length(value);
    if (rest > value && (*rest == '\0' || text_equal(rest, "*")))
        return NULL;
    return N_("a variable's name has only letters, digits and _");
}

static const char *check_port(const char *value)
{
    uint64_t port;
    return text_number(value, UINT16_MAX, &port) && port > 0
               ? NULL
               : N_("a port is a whole number from 1 to 65535");
}

static const char *check_memory(const char *value)
{
    uint64_t bytes;
    return text_size(value, &bytes) && bytes >= 16 << 20
               ? NULL
               : N_("write a size of at least 16M, such as 512M or 8G");
}

static const char *check_size(const char *value)
{
    return text_size(value, &(uint64_t){0}) ? NULL : N_("write a size such as 512M or 8G");
}

static const char *check_days(const char *value)
{
    uint64_t days;
    return text_number(value, 3650, &days) && days > 0
               ? NULL
               : N_("it must be a whole number from 1 to 3650");
}

static const char *check_processes(const char *value)
{
    uint64_t count;
    return text_number(value, 4000000, &count) && count > 0
               ? NULL
               : N_("it must be a whole number from 1 to 4000000");
}

static const char *check_host(const char *value)
{
    if (*value == '*' && strchr(":", value[1]) != NULL)
        return value[1] == ':' ? check_port(value + 2) : NULL;
    const char *name = text_starts(value, "*.") ? value + 2 : value;
    const size_t length =
        *name == '[' ? strcspn(name, "]") + (strchr(name, ']') != NULL) : strcspn(name, ":");
    if (length == 0 || length > 253 || strpbrk(name, " \t\r\n/*@?#\\") != NULL ||
        (name[length] != '\0' && name[length] != ':'))
        return N_("write a host as example.com, *.example.com or example.com:22");
    return name[length] == ':' ? check_port(name + length + 1) : NULL;
}

static const char *check_secret(const char *value)
{
    const char *rest = value + name_length(value);
    if (*rest == '=')
        return N_("name only the variable; its value outside is the key");
    if (rest == value || (*rest != '\0' && *rest != '@'))
        return N_("a variable's name has only letters, digits and _");
    autolist hosts = list_split(rest + (*rest == '@'), ",");
    bool is_exact = *rest == '\0' || hosts.count > 0;
    EACH(host, &hosts)
        is_exact &= **host != '*' && check_host(*host) == NULL;
    return is_exact ? NULL : N_("write each host in full, as api.example.com or example.com:8443");
}

static const char *check_name(const char *value)
{
    return strchr(value, '/') ? N_("a name has no slash") : check_text(value);
}

/* A service's name is written into the Seatbelt profile without quoting. */
static const char *check_service(const char *value)
{
    const char *rest = value;
    while (isalnum((unsigned char)*rest) || (*rest != '\0' && strchr("._-@", *rest) != NULL))
        rest++;
    return rest > value && (*rest == '\0' || text_equal(rest, "*"))
               ? NULL
               : N_("a service's name has only letters, digits and . _ - @");
}

static const char *check_trait(const char *value)
{
    static const char *const traits[] = {TRAIT_CREDENTIALS, TRAIT_WAY_OUT,        TRAIT_MACOS_ONLY,
                                         TRAIT_LINUX_ONLY,  TRAIT_NESTING,        TRAIT_GIT_CONFIG,
                                         TRAIT_CLIPBOARD,   TRAIT_CLIPBOARD_COPY, TRAIT_SIGNING};
    return TEXT_AMONG(value, traits) ? NULL : N_("there is no such trait");
}

static const char *check_state_folder(const char *value)
{
    if (strchr(value, '*') != NULL || strchr("/~$", *value) == NULL)
        return N_("it must start with /, ~/ or a variable, and have no *");
    return check_path(value);
}

/* The name may be followed by "=" and a value. */
static const char *check_state_name(const char *value)
{
    autofree char *name = xasprintf("/%.*s/", (int)strcspn(value, "="), value);
    if (strstr(name, "/../") || strstr(name, "/./") || text_equal(name, "//"))
        return N_("it must name something in the state folder");
    return check_path(value);
}

static const char *check_naming(const char *value)
{
    const char *naming = strchr(value, '=') + 1;
    const bool has_marker =
        text_starts(naming, NAMING_MARKER) && check_name(naming + strlen(NAMING_MARKER)) == NULL;
    return has_marker || text_equal(naming, NAMING_DASHES) || text_equal(naming, NAMING_PERCENT)
               ? check_state_name(value)
               : N_("the naming must be dashes, percent or marker:FILE");
}

const KeyInfo keys[KEY_COUNT] = {
    [KEY_SCHEMA] = {"$schema", SHAPE_TEXT, ANY, NULL},
    [KEY_VERSION] = {"version", SHAPE_NUMBER, ANY, check_version},
    [KEY_NAME] = {"name", SHAPE_TEXT, USERS, check_text},
    [KEY_LAUNCHER] = {"launcher", SHAPE_TEXT, PROJECT, check_name},
    [KEY_TERMINAL] = {"terminal", SHAPE_TEXT, USERS, check_text},
    [KEY_PRESETS] = {"presets", SHAPE_TEXTS, OWNERS, check_name},
    [KEY_ENABLE] = {"enable", SHAPE_TEXTS, OWNERS, check_name},
    [KEY_FORBID] = {"forbid", SHAPE_TEXTS, MANAGED, check_name},
    [KEY_INVISIBLE] = {"grants.invisible", SHAPE_TEXTS, BUILT_IN, check_path},
    [KEY_PRIVATE] = {"grants.private", SHAPE_TEXTS, BUILT_IN | FEATURE, check_path},
    [KEY_PRIVATE_DATA] = {"grants.privateData", SHAPE_TEXTS, OWNERS, check_path},
    [KEY_STATE_FOLDERS] = {"state.folders", SHAPE_TEXTS, AGENTS, check_state_folder},
    [KEY_STATE_DATA] = {"state.data", SHAPE_TEXTS, AGENTS, check_state_name},
    [KEY_STATE_BY_PROJECT] = {"state.byProject", SHAPE_NAMED_TEXTS, AGENTS, check_naming},
    [KEY_STATE_PRIVATE] = {"state.private", SHAPE_TEXTS, AGENTS, check_state_name},
    [KEY_STATE_PROTECTED] = {"state.protected", SHAPE_TEXTS, AGENTS, check_state_name},
    [KEY_STATE_SETTINGS] = {"state.settings", SHAPE_TEXTS, AGENTS, check_state_name},
    [KEY_STATE_HARMLESS_KEYS] = {"state.harmlessKeys", SHAPE_NAMED_LISTS, AGENTS, check_state_name},
    [KEY_WRITABLE] = {"grants.writable", SHAPE_TEXTS, OWNERS | PROJECT, check_path},
    [KEY_READ_ONLY] = {"grants.readOnly", SHAPE_TEXTS, OWNERS | PROJECT, check_path},
    [KEY_BLOCKED] = {"grants.blocked", SHAPE_TEXTS, ANY, check_path},
    [KEY_BLOCKED_PATTERNS] = {"grants.blockedPatterns", SHAPE_TEXTS, ANY, check_glob},
    [KEY_PRIVATE_KEYS] = {"grants.privateKeys", SHAPE_TEXTS, BUILT_IN, check_path},
    [KEY_PROTECTED] = {"grants.protected", SHAPE_TEXTS, PRESETS, check_path},
    [KEY_SOCKETS] = {"grants.sockets", SHAPE_TEXTS, FEATURE, check_path},
    [KEY_DEVICES] = {"grants.devices", SHAPE_TEXTS, FEATURE, check_path},
    [KEY_LINKS] = {"grants.links", SHAPE_VARIABLES, FEATURE, check_path},
    [KEY_CREATED] = {"grants.created", SHAPE_TEXTS, PRESETS, check_path},
    [KEY_CLEANED_FILES] = {"cleaned.files", SHAPE_NAMED_LISTS, BUILT_IN, check_text},
    [KEY_CLEANED_PLACES] = {"cleaned.places", SHAPE_NAMED_LISTS, BUILT_IN, check_text},
    [KEY_CLEANED_VARIABLES] = {"cleaned.variables", SHAPE_TEXTS, BUILT_IN, check_name_pattern},
    [KEY_WATCHED_FILES] = {"watched.files", SHAPE_TEXTS, PRESETS, check_path},
    [KEY_WATCHED_SETTINGS] = {"watched.settings", SHAPE_TEXTS, PRESETS, check_path},
    [KEY_WATCHED_KEYS] = {"watched.keys", SHAPE_TEXTS, PRESETS, check_text},
    [KEY_NETWORK_MODE] = {"network.mode", SHAPE_TEXT, USERS | PROJECT | MANAGED, check_mode},
    [KEY_ALLOW] = {"network.allow", SHAPE_TEXTS, OWNERS | MANAGED, check_host},
    [KEY_DENY] = {"network.deny", SHAPE_TEXTS, ANY, check_host},
    [KEY_ASK] = {"network.ask", SHAPE_SWITCH, USERS | PROJECT | MANAGED, NULL},
    [KEY_PUBLISH] = {"network.publish", SHAPE_NUMBERS, OWNERS | MANAGED, check_port},
    [KEY_HOST_PORTS] = {"network.hostPorts", SHAPE_NUMBERS, OWNERS | MANAGED, check_port},
    [KEY_MEMORY] = {"limits.memory", SHAPE_TEXT, USERS | PROJECT | MANAGED, check_memory},
    [KEY_PROCESSES] = {"limits.processes", SHAPE_NUMBER, USERS | PROJECT | MANAGED,
                       check_processes},
    [KEY_CHECKPOINTS] = {"checkpoints", SHAPE_SWITCH, USERS | MANAGED, NULL},
    [KEY_UNDO_SIZE] = {"undo.maxSize", SHAPE_TEXT, USERS | MANAGED, check_size},
    [KEY_UNDO_FILE_SIZE] = {"undo.maxFileSize", SHAPE_TEXT, USERS | MANAGED, check_size},
    [KEY_UNDO_FREE] = {"undo.minFree", SHAPE_TEXT, USERS | MANAGED, check_size},
    [KEY_UNDO_DAYS] = {"undo.maxDays", SHAPE_NUMBER, USERS | MANAGED, check_days},
    [KEY_SHELL] = {"shell.path", SHAPE_TEXT, USERS | PROJECT, check_path},
    [KEY_STARTUP_FILES] = {"shell.startupFiles", SHAPE_TEXTS, OWNERS, check_path},
    [KEY_LOADED_FILES] = {"shell.loadedFiles", SHAPE_TEXTS, OWNERS, check_path},
    [KEY_TRUST_RECORDS] = {"shell.trustRecords", SHAPE_TEXTS, BUILT_IN, check_path},
    [KEY_PROGRAM_FOLDERS] = {"shell.programFolders", SHAPE_TEXTS, OWNERS, check_path},
    [KEY_WORKING_DIRECTORY] = {"shell.workingDirectory", SHAPE_TEXT, USERS | PROJECT, check_path},
    [KEY_UNLESS_PASSED] = {"shell.unlessPassed", SHAPE_VARIABLES, AGENTS, check_assignment},
    [KEY_PASS_ENVIRONMENT] = {"shell.passEnvironment", SHAPE_TEXTS, OWNERS, check_name_pattern},
    [KEY_PASS_ONLINE] = {"shell.passWhenOnline", SHAPE_TEXTS, BUILT_IN, check_name_pattern},
    [KEY_ENVIRONMENT] = {"shell.environment", SHAPE_VARIABLES, OWNERS | PROJECT, check_assignment},
    [KEY_SECRETS] = {"secrets", SHAPE_SECRETS, USERS | 1U << LAYER_USER_PRESET | MANAGED,
                     check_secret},
    [KEY_PROGRAMS] = {"programs", SHAPE_PROGRAMS, USERS, NULL},
    [KEY_READ_ONLY_MODE] = {"readOnly", SHAPE_SWITCH, USERS | PROJECT, NULL},
    [KEY_MONITOR_ACCESS] = {"watch", SHAPE_SWITCH, USERS | PROJECT, NULL},
    [KEY_QUESTIONS] = {"ask", SHAPE_SWITCH, USERS | PROJECT | MANAGED, NULL},
    [KEY_DECLINED] = {"declined", SHAPE_NAMED_LISTS, USERS, check_text},
    [KEY_SERVICES] = {"seatbelt.services", SHAPE_TEXTS, PRESETS, check_service},
    [KEY_ALLOWANCES] = {"seatbelt.allow", SHAPE_TEXTS, FEATURE | 1U << LAYER_PRESET, check_text},
    [KEY_ONLINE_ALLOWANCES] = {"seatbelt.allowOnline", SHAPE_TEXTS, FEATURE, check_text},
    [KEY_APPENDED_PROFILES] = {"seatbelt.append", SHAPE_TEXTS, USERS, check_absolute_path},
    [KEY_DESCRIPTION] = {"description", SHAPE_TEXT, PRESETS, check_text},
    [KEY_AGENT_COMMAND] = {"agent.command", SHAPE_TEXT, AGENTS, check_name},
    [KEY_AGENT_ARGUMENTS] = {"agent.arguments", SHAPE_TEXTS, AGENTS, NULL},
    [KEY_AGENT_OPTIONS] = {"agent.options", SHAPE_TEXTS, AGENTS, check_text},
    [KEY_AGENT_MERGED] = {"agent.mergedOptions", SHAPE_TEXTS, AGENTS, check_text},
    [KEY_AGENT_SIGN_IN] = {"agent.signIn", SHAPE_TEXTS, AGENTS, check_path},
    [KEY_TRAITS] = {"traits", SHAPE_TEXTS, FEATURE, check_trait},
};

const char *key_objection(Key key, const char *value, Layer layer)
{
    if (layer == LAYER_PROJECT && ((key == KEY_NETWORK_MODE && text_equal(value, "open")) ||
                                   (key == KEY_ASK && text_equal(value, "true"))))
        return N_("this file may only tighten the network");
    if (layer == LAYER_PROJECT && key == KEY_QUESTIONS && text_equal(value, "true"))
        return N_("this file may only switch it off");
    if (keys[key].check == check_path && *value == '$' && !layer_is_preset(layer))
        return N_("variables are not expanded; write ~ for your home");
    return keys[key].check ? keys[key].check(value) : NULL;
}
