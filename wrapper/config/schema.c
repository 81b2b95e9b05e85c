#include "wrapper/config/schema.h"

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/secret_entry.h"
#include "wrapper/config/system.h"

typedef struct {
    Origin origin;
    const char *file;
    Config *config;
    Error *error;
} Reader;

static const struct {
    const char *description;
    bool is_collection;
    bool is_object; /* each item becomes NAME=VALUE */
} shapes[] = {
    [SHAPE_TEXT] = {N_("a string"), .is_collection = false},
    [SHAPE_NUMBER] = {N_("a number"), .is_collection = false},
    [SHAPE_SWITCH] = {N_("true or false"), .is_collection = false},
    [SHAPE_TEXTS] = {N_("a list of strings"), .is_collection = true},
    [SHAPE_NUMBERS] = {N_("a list of numbers"), .is_collection = true},
    [SHAPE_VARIABLES] = {N_("an object of variable names and strings"), true, true},
    [SHAPE_NAMED_TEXTS] = {N_("an object of names and strings"), true, true},
    [SHAPE_NAMED_LISTS] = {N_("an object of names and lists of strings"), true, true},
    [SHAPE_PROGRAMS] = {N_("a list of objects, each with a \"path\""), .is_collection = true},
    [SHAPE_SECRETS] = {N_("a list of objects, each with a \"name\""), .is_collection = true},
};

/* A preset's sections that hold a whole document, for one system or for root only. */
static const char *const conditional_sections[] = {
    [SYSTEM_LINUX] = "linux", [SYSTEM_MACOS] = "macos", "root"};

/* A key of an object in a list, which is checked like a key of the document. */
typedef struct {
    const char *name;
    Key checked_like;
} ItemKey;

static const ItemKey program_keys[] = {
    {"path", KEY_SHELL}, {"allow", KEY_ALLOW}, {"writable", KEY_WRITABLE}, {0}};
static const ItemKey secret_keys[] = {{"name", KEY_NAME},
                                      {"hosts", KEY_DENY},
                                      {"file", KEY_SHELL},
                                      {"command", KEY_AGENT_ARGUMENTS},
                                      {0}};

static bool read_object(const Reader *reader, const cJSON *object, const char *prefix);

static bool condition_holds(const char *name)
{
    return text_equal(name, conditional_sections[system_selected()]) ||
           (text_equal(name, "root") && geteuid() == 0);
}

static bool is_section(const char *name)
{
    for (Key key = 0; key < KEY_COUNT; key++)
        if (text_starts(keys[key].name, name) && keys[key].name[strlen(name)] == '.')
            return true;
    return false;
}

static const char *last_name(const char *dotted)
{
    const char *dot = strrchr(dotted, '.');
    return dot ? dot + 1 : dotted;
}

/* The closest key or section. The right name in the wrong section counts as very close. */
static char *nearest_key(const char *name, Layer layer)
{
    autolist candidates = {0};
    for (Key key = 0; key < KEY_COUNT; key++) {
        if (keys[key].layers & 1U << layer) {
            list_take(&candidates, xstrndup(keys[key].name, strcspn(keys[key].name, ".")));
            list_add(&candidates, keys[key].name);
        }
    }
    const char *nearest = "";
    size_t least = SIZE_MAX;
    EACH(candidate, &candidates) {
        const size_t whole = 2 * text_distance(name, *candidate);
        const size_t moved = 2 * text_distance(last_name(name), last_name(*candidate)) + 1;
        if (whole < least || moved < least) {
            least = MIN(whole, moved);
            nearest = *candidate;
        }
    }
    return xstrdup(nearest);
}

const char *schema_objection(Key key, const char *value, Layer layer)
{
    const char *objection = key_objection(key, value, layer);
    return objection ? translate(objection) : NULL;
}

static bool wrong_type(const Reader *reader, const char *name, const char *expected)
{
    return fail(reader->error, _("%s: \"%s\" must be %s"), reader->file, name, expected);
}

static bool unknown_key(const Reader *reader, const char *name, const char *nearest)
{
    return fail(reader->error, _("%s: unknown key \"%s\"; did you mean \"%s\"?"), reader->file,
                name, nearest);
}

static bool add_value(const Reader *reader, Key key, const char *name, const char *value)
{
    const char *objection = schema_objection(key, value, reader->origin.layer);
    if (objection == NULL) {
        config_add(reader->config, key, value, reader->origin);
        return true;
    }
    /* A variable's value may be a secret. */
    const size_t shown =
        keys[key].shape == SHAPE_VARIABLES || key == KEY_SECRETS ? strcspn(value, "=") : 200;
    return fail(reader->error, _("%s: \"%s\" cannot be \"%.*s\": %s"), reader->file, name,
                (int)shown, value, objection);
}

/* The text of a single value, or NULL if it has another type than `shape` asks for. */
static char *item_text(const cJSON *item, const char *name, Shape shape)
{
    if (shape == SHAPE_PROGRAMS)
        return cJSON_IsObject(item) && json_string(item, "path") ? cJSON_PrintUnformatted(item)
                                                                 : NULL;
    if (shape == SHAPE_SECRETS)
        return secret_item_summary(item);
    if (shape == SHAPE_SWITCH)
        return cJSON_IsBool(item) ? xstrdup(cJSON_IsTrue(item) ? "true" : "false") : NULL;
    if (shape == SHAPE_NUMBER || shape == SHAPE_NUMBERS)
        return cJSON_IsNumber(item) ? xasprintf("%.15g", item->valuedouble) : NULL;
    if (shapes[shape].is_object && cJSON_IsString(item))
        return strchr(name, '=') ? NULL : xasprintf("%s=%s", name, item->valuestring);
    return xstrdup(cJSON_GetStringValue(item));
}

static bool is_bounded_and_unique(const Reader *reader, const cJSON *parent, const char *name)
{
    if (cJSON_GetArraySize(parent) > SCHEMA_MAX_ITEMS)
        return fail(reader->error, _("%s: \"%s\" has more than %d entries"), reader->file, name,
                    SCHEMA_MAX_ITEMS);
    for (const cJSON *item = parent->child; cJSON_IsObject(parent) && item; item = item->next)
        if (cJSON_GetObjectItemCaseSensitive(parent, item->string) != item)
            return fail(reader->error, _("%s: duplicate key \"%s%s%s\""), reader->file, name,
                        *name ? "." : "", item->string);
    return true;
}

static bool read_program(const Reader *reader, const cJSON *program);
static bool read_secret(const Reader *reader, const cJSON *secret);

static bool read_item(const Reader *reader, Key key, const char *name, const cJSON *item)
{
    const Shape shape = keys[key].shape;
    autofree char *text = item_text(item, item->string, shape);
    if (text == NULL)
        return wrong_type(reader, name, translate(shapes[shape].description));
    autoconfig unused = {0};
    Reader checker = *reader;
    checker.config = &unused;
    if (shape != SHAPE_SECRETS)
        return (shape != SHAPE_PROGRAMS || read_program(&checker, item)) &&
               add_value(reader, key, name, text);
    autofree char *value = secret_item_to_value(item);
    config_add(reader->config, key, value, reader->origin);
    return read_secret(&checker, item) && add_value(&checker, key, name, text);
}

/* An empty list gives NAME= so that the name is not lost. */
static bool read_named_list(const Reader *reader, Key key, const char *name, const cJSON *list)
{
    const char *expected = translate(shapes[SHAPE_NAMED_LISTS].description);
    if (!cJSON_IsArray(list) || strchr(list->string, '=') != NULL)
        return wrong_type(reader, name, expected);
    if (!is_bounded_and_unique(reader, list, name))
        return false;
    for (const cJSON *item = list->child; item != NULL; item = item->next) {
        autofree char *text = item_text(item, list->string, SHAPE_NAMED_LISTS);
        if (!(text ? add_value(reader, key, name, text) : wrong_type(reader, name, expected)))
            return false;
    }
    autofree char *bare = xasprintf("%s=", list->string);
    return list->child != NULL || add_value(reader, key, name, bare);
}

static bool read_value(const Reader *reader, Key key, const char *name, const cJSON *value)
{
    const Shape shape = keys[key].shape;
    if (!shapes[shape].is_collection)
        return read_item(reader, key, name, value);
    if (!(shapes[shape].is_object ? cJSON_IsObject(value) : cJSON_IsArray(value)))
        return wrong_type(reader, name, translate(shapes[shape].description));
    if (!is_bounded_and_unique(reader, value, name))
        return false;
    if (key == KEY_ALLOW && reader->origin.layer == LAYER_MANAGED && value->child == NULL) {
        wrong_type(reader, name, _("a list of at least one host"));
        return advise(reader->error, "%s", _("To allow none, set \"network.mode\" to \"off\"."));
    }
    if ((shape == SHAPE_NUMBERS || shape == SHAPE_SECRETS) &&
        reader->origin.layer == LAYER_MANAGED && value->child == NULL)
        config_add(reader->config, key, NO_ITEMS, reader->origin);
    for (const cJSON *item = value->child; item != NULL; item = item->next)
        if (!(shape == SHAPE_NAMED_LISTS ? read_named_list : read_item)(reader, key, name, item))
            return false;
    return true;
}

static bool read_item_keys(const Reader *reader, const cJSON *item, const char *list,
                           const ItemKey *known)
{
    if (!is_bounded_and_unique(reader, item, list))
        return false;
    for (const cJSON *member = item->child; member != NULL; member = member->next) {
        const ItemKey *nearest = known;
        for (const ItemKey *key = known; key->name != NULL; key++)
            if (text_distance(member->string, key->name) <
                text_distance(member->string, nearest->name))
                nearest = key;
        autofree char *name = xasprintf("%s.%s", list, member->string);
        autofree char *meant = xasprintf("%s.%s", list, nearest->name);
        if (!text_equal(name, meant))
            return unknown_key(reader, name, meant);
        const bool is_line = nearest->checked_like == KEY_AGENT_ARGUMENTS && cJSON_IsString(member);
        if (!read_value(reader, is_line ? KEY_NAME : nearest->checked_like, name, member))
            return false;
    }
    return true;
}

static bool is_absolute(const Reader *reader, const char *name, const char *path)
{
    return *path == '/' || text_starts(path, "~/") ||
           wrong_type(reader, name, _("a path that starts with / or ~/"));
}

static bool read_program(const Reader *reader, const cJSON *program)
{
    return read_item_keys(reader, program, "programs", program_keys) &&
           is_absolute(reader, "programs.path", json_string(program, "path"));
}

static bool read_secret(const Reader *reader, const cJSON *secret)
{
    const char *file = json_string(secret, "file");
    const cJSON *command = cJSON_GetObjectItemCaseSensitive(secret, "command");
    if (!read_item_keys(reader, secret, "secrets", secret_keys))
        return false;
    if (file != NULL && command != NULL)
        return wrong_type(reader, "secrets", _("given a \"file\" or a \"command\", and not both"));
    if (cJSON_IsArray(command) && cJSON_GetArraySize(command) == 0)
        return wrong_type(reader, "secrets.command", _("a program and its arguments"));
    return file == NULL || is_absolute(reader, "secrets.file", file);
}

char *schema_read_program(const Entry *entry, Config *allowance)
{
    autojson *program = cJSON_Parse(entry->value);
    char *path = xstrdup(json_string(program, "path"));
    AUTO(error_free) Error unused = {0};
    autoconfig read = {0};
    read_program(&(Reader){entry->origin, "", &read, &unused}, program);
    EACH(allowed, &read)
        if (allowed->key != KEY_SHELL)
            config_add(allowance, allowed->key, allowed->value, allowed->origin);
    return path;
}

static bool read_conditional(const Reader *reader, const cJSON *section)
{
    if (!cJSON_IsObject(section))
        return wrong_type(reader, section->string, _("an object"));
    autoconfig unused = {0};
    Reader inner = *reader;
    if (!condition_holds(section->string))
        inner.config = &unused;
    return read_object(&inner, section, "");
}

static bool read_member(const Reader *reader, const cJSON *member, const char *prefix)
{
    const Layer layer = reader->origin.layer;
    autofree char *name = xasprintf("%s%s%s", prefix, *prefix ? "." : "", member->string);
    if (strchr(member->string, '.') != NULL)
        return fail(reader->error,
                    _("%s: unknown key \"%s\"; write a dotted name as nested objects"),
                    reader->file, name);
    if (layer_is_preset(layer) && TEXT_AMONG(name, conditional_sections))
        return read_conditional(reader, member);
    if (is_section(name))
        return cJSON_IsObject(member) ? read_object(reader, member, name)
                                      : wrong_type(reader, name, _("an object"));

    for (Key key = 0; key < KEY_COUNT; key++) {
        if (!text_equal(name, keys[key].name))
            continue;
        if (keys[key].layers & 1U << layer)
            return read_value(reader, key, name, member);
        return fail(reader->error, _("%s: \"%s\" is not allowed in this file"), reader->file, name);
    }
    autofree char *nearest = nearest_key(name, layer);
    return unknown_key(reader, name, nearest);
}

static bool read_object(const Reader *reader, const cJSON *object, const char *prefix)
{
    if (!is_bounded_and_unique(reader, object, prefix))
        return false;
    for (const cJSON *member = object->child; member != NULL; member = member->next)
        if (!read_member(reader, member, prefix))
            return false;
    return true;
}

static const char *name_of(Origin origin)
{
    return origin.source ? origin.source : layer_name(origin.layer);
}

bool schema_read(const cJSON *document, Origin origin, Config *config, Error *error)
{
    const Reader reader = {origin, name_of(origin), config, error};
    if (!cJSON_IsObject(document))
        return fail(error, _("%s: the file must hold one JSON object"), reader.file);
    /* The version is checked first: "unknown key" would mislead about a file of a later format. */
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(document, "version");
    if (cJSON_IsNumber(version) && version->valuedouble > (double)SCHEMA_VERSION)
        return fail(error, _("%s has format version %g; update scopeshelf to read it"), reader.file,
                    version->valuedouble);
    return read_object(&reader, document, "");
}

bool schema_read_text(const char *text, size_t length, Origin origin, Config *config, Error *error)
{
    autojson *document = json_parse(text, length, name_of(origin), error);
    return document != NULL && schema_read(document, origin, config, error);
}

bool schema_read_file(Origin origin, Config *config, Error *error)
{
    size_t length;
    autofree char *text = json_read_text(origin.source, &length, error);
    return text != NULL && schema_read_text(text, length, origin, config, error);
}
