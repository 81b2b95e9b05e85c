#include "wrapper/config/launcher.h"

#include <ctype.h>
#include <sys/file.h>

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/schema.h"

enum {
    MAX_SHORT_NAME_BYTES = 64
};

/* Latin-1's capitals lie 0x20 below its small letters, as ASCII's do. */
static void add_lower_case(Buffer *result, const char *bytes, size_t length, uint32_t character)
{
    buffer_append(result, bytes, length);
    if ((character >= 'A' && character <= 'Z') || (character >= 0xc0 && character <= 0xde))
        result->data[result->length - 1] |= 0x20;
}

static bool is_name_character(uint32_t c)
{
    const bool symbol = c == 0xd7 || c == 0xf7 || (c >= 0x2000 && c <= 0x303f) || c >= 0xfe00;
    return c < 0xc0 ? c < 0x80 && (isalnum((int)c) || c == '_') : !symbol;
}

char *launcher_short_name(const char *name)
{
    Buffer result = {0};
    bool gap = false;
    while (*name != '\0' && result.length < MAX_SHORT_NAME_BYTES) {
        uint32_t character;
        const size_t length = text_decode(name, &character);
        const bool is_kept = length > 0 && is_name_character(character);
        if (is_kept) {
            if (gap && result.length > 0)
                buffer_add(&result, "-");
            add_lower_case(&result, name, length, character);
        }
        gap = !is_kept;
        name += length > 0 ? length : 1;
    }
    return buffer_finish(&result);
}

char *launcher_path(const char *config_folder, const char *short_name)
{
    return xasprintf("%s/launchers/%s.json", config_folder, short_name);
}

List launcher_names(const char *config_folder)
{
    autofree char *folder = path_join(config_folder, "launchers");
    return json_documents_in(folder);
}

char *launcher_find(const char *config_folder, const char *name, Error *error)
{
    autolist names = launcher_names(config_folder);
    autofree char *short_name = launcher_short_name(name);
    if (list_has(&names, name))
        return xstrdup(name);
    if (list_has(&names, short_name))
        return steal(&short_name);

    autofree char *path = launcher_path(config_folder, short_name);
    fail(error, _("there is no launcher \"%s\" (%s)"), name, path);
    const char *nearest = list_nearest(&names, name);
    if (nearest != NULL)
        advise(error, _("Did you mean %s?"), nearest);
    if (names.count > 0) {
        autofree char *known = list_join(&names, ", ");
        advise(error, _("Your launchers: %s"), known);
    }
    return NULL;
}

static int lock_store(const char *path)
{
    autofree char *folder = path_parent(path);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX) != 0)
        close_descriptor(&lock);
    return lock;
}

/* Renaming would replace even a file that the user has made read-only, and would lose its mode. */
static bool save(const char *path, const char *text, Error *error)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    const int refusal = !exists                       ? 0
                        : access(path, W_OK) != 0     ? errno
                        : !(status.st_mode & S_IWUSR) ? EACCES
                                                      : 0;
    if (refusal != 0 || !file_save(path, text, true))
        return fail(error, _("cannot write %s: %s"), path,
                    translate_errno(refusal != 0 ? refusal : errno));
    if (exists)
        chmod(path, status.st_mode & ACCESSPERMS);
    return true;
}

bool launcher_replace(const char *path, const char *original, const char *text, Error *error)
{
    autoclose int lock = lock_store(path);
    autofree char *current = lock >= 0 ? file_read(path, JSON_MAX_BYTES, NULL) : NULL;
    if (!text_equal(current, original))
        return fail(error, _("%s was changed or removed while you were editing it"), path);
    return save(path, text, error);
}

static bool is_in_force(const Config *config, const Entry *entry)
{
    const Shape shape = keys[entry->key].shape;
    return shape == SHAPE_TEXT || shape == SHAPE_NUMBER || shape == SHAPE_SWITCH
               ? text_equal(config_value(config, entry->key), entry->value)
               : config_has(config, entry->key, entry->value);
}

static bool apply_change(cJSON *document, Origin origin, const Change *change, Error *error)
{
    autoconfig held = {0};
    if (!schema_read(document, origin, &held, error))
        return false;
    EACH(entry, &change->removed)
        schema_remove_item(document, entry);
    EACH(entry, &change->added) {
        if (!schema_can_write(entry, error))
            return false;
        if (!is_in_force(&held, entry))
            schema_write_entry(document, entry);
        config_add(&held, entry->key, entry->value, origin);
    }
    return true;
}

bool change_preview(Origin origin, const Change *change, Config *result, Error *error)
{
    autojson *document = json_read(origin.source, error);
    return document != NULL && apply_change(document, origin, change, error) &&
           schema_read(document, origin, result, error);
}

bool change_save(Origin origin, const Change *change, Error *error)
{
    const char *path = origin.source;
    autofree char *folder = path_parent(path);
    autoclose int lock = folder_create(folder) ? lock_store(path) : -1;
    if (lock < 0)
        return fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
    struct stat status;
    const bool is_new = origin.layer == LAYER_SETTINGS && lstat(path, &status) != 0;
    autojson *document = is_new ? schema_write(&(Config){0}) : json_read(path, error);
    autojson *before = cJSON_Duplicate(document, true);
    if (document == NULL || !apply_change(document, origin, change, error))
        return false;
    autoconfig after = {0};
    autofree char *text = json_format(document);
    return cJSON_Compare(before, document, true) ||
           (schema_read_text(text, strlen(text), origin, &after, error) && save(path, text, error));
}

void change_free(Change *change)
{
    config_free(&change->added);
    config_free(&change->removed);
}

bool launcher_add(const char *path, const Entry *entry, Error *error)
{
    autochange change = {0};
    config_add(&change.added, entry->key, entry->value, entry->origin);
    return change_save((Origin){LAYER_LAUNCHER, path}, &change, error);
}

bool launcher_read(const char *config_folder, const char *short_name, Config *layer, Error *error)
{
    autofree char *path = launcher_path(config_folder, short_name);
    return schema_read_file((Origin){LAYER_LAUNCHER, intern(path)}, layer, error);
}
