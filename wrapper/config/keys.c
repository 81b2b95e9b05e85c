#include "wrapper/config/keys.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "banner/catalogue.h"
#include "base/text.h"

enum {
    BUILT_IN = 1U << LAYER_BUILT_IN,
    PRESETS = BUILT_IN | 1U << LAYER_PRESET | 1U << LAYER_FEATURE | 1U << LAYER_USER_PRESET,
    USERS = 1U << LAYER_SETTINGS | 1U << LAYER_LAUNCHER | 1U << LAYER_COMMAND_LINE,
    ANY = (1U << LAYER_COUNT) - 1,
};

static const char *check_version(const char *value, Layer layer)
{
    (void)layer;
    return text_equal(value, "1") ? NULL : N_("the only format version is 1");
}

static const char *check_text(const char *value, Layer layer)
{
    (void)layer;
    if (*value == '\0')
        return N_("it is empty");
    return strlen(value) < PATH_MAX ? NULL : N_("it is too long");
}

static const char *check_path(const char *value, Layer layer)
{
    if (value[0] == '~' && value[1] != '\0' && value[1] != '/')
        return N_("~ stands only for your own home; write the whole path");
    if (value[0] == '$' && !layer_is_preset(layer))
        return N_("variables are not expanded; write ~ for your home");
    return check_text(value, layer);
}

static const char *check_mode(const char *value, Layer layer)
{
    (void)layer;
    const bool known = text_equal(value, "open") || text_equal(value, "off");
    return known ? NULL : N_("it must be open or off");
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

static const char *check_assignment(const char *value, Layer layer)
{
    (void)layer;
    const size_t length = name_length(value);
    if (length == 0 || value[length] != '=')
        return N_("a variable's name has only letters, digits and _");
    return text_starts(value, "SCOPESHELF=") ? N_("scopeshelf sets this variable itself") : NULL;
}

static const char *check_name_pattern(const char *value, Layer layer)
{
    (void)layer;
    const char *rest = value + name_length(value);
    if (rest > value && (*rest == '\0' || text_equal(rest, "*")))
        return NULL;
    return N_("a variable's name has only letters, digits and _");
}

const KeyInfo keys[KEY_COUNT] = {
    [KEY_SCHEMA] = {"$schema", SHAPE_TEXT, ANY, NULL},
    [KEY_VERSION] = {"version", SHAPE_NUMBER, ANY, check_version},
    [KEY_NAME] = {"name", SHAPE_TEXT, USERS, check_text},
    [KEY_TERMINAL] = {"terminal", SHAPE_TEXT, USERS, check_text},
    [KEY_INVISIBLE] = {"grants.invisible", SHAPE_TEXTS, BUILT_IN, check_path},
    [KEY_PRIVATE] = {"grants.private", SHAPE_TEXTS, BUILT_IN, check_path},
    [KEY_WRITABLE] = {"grants.writable", SHAPE_TEXTS, PRESETS | USERS, check_path},
    [KEY_READ_ONLY] = {"grants.readOnly", SHAPE_TEXTS, PRESETS | USERS, check_path},
    [KEY_BLOCKED] = {"grants.blocked", SHAPE_TEXTS, ANY, check_path},
    [KEY_PRIVATE_KEYS] = {"grants.privateKeys", SHAPE_TEXTS, BUILT_IN, check_path},
    [KEY_NETWORK_MODE] = {"network.mode", SHAPE_TEXT, USERS, check_mode},
    [KEY_SHELL] = {"shell.path", SHAPE_TEXT, USERS, check_path},
    [KEY_STARTUP_FILES] = {"shell.startupFiles", SHAPE_TEXTS, PRESETS | USERS, check_path},
    [KEY_LOADED_FILES] = {"shell.loadedFiles", SHAPE_TEXTS, PRESETS | USERS, check_path},
    [KEY_PROGRAM_FOLDERS] = {"shell.programFolders", SHAPE_TEXTS, PRESETS | USERS, check_path},
    [KEY_WORKING_DIRECTORY] = {"shell.workingDirectory", SHAPE_TEXT, USERS, check_path},
    [KEY_PASS_ENVIRONMENT] = {"shell.passEnvironment", SHAPE_TEXTS, PRESETS | USERS,
                              check_name_pattern},
    [KEY_PASS_ONLINE] = {"shell.passWhenOnline", SHAPE_TEXTS, BUILT_IN, check_name_pattern},
    [KEY_ENVIRONMENT] = {"shell.environment", SHAPE_VARIABLES, PRESETS | USERS, check_assignment},
};

const char *shape_description(Shape shape)
{
    static const char *const descriptions[] = {
        [SHAPE_TEXT] = N_("a string"),
        [SHAPE_NUMBER] = N_("a number"),
        [SHAPE_SWITCH] = N_("true or false"),
        [SHAPE_TEXTS] = N_("a list of strings"),
        [SHAPE_NUMBERS] = N_("a list of numbers"),
        [SHAPE_VARIABLES] = N_("an object of variable names and strings"),
    };
    return descriptions[shape];
}
