#include "wrapper/policy/merged_options.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/config/json.h"

#define FILE_ENDING "-file"

/* The values of one option. The preset's comes first, and is JSON if it starts with a brace. */
typedef struct {
    const char *option;
    const char *presets;
    cJSON *json;
    List texts;
    bool from_file; /* then it stays off the command line, which is short and which others see */
} Merge;

static void merge_free(Merge *merge)
{
    json_free(&merge->json);
    list_free(&merge->texts);
}

/* What follows the option's name in `word`: "" or "=VALUE". NULL if it is another word. */
static const char *after_option(const char *word, const char *option, bool *names_file)
{
    if (!text_starts(word, option))
        return NULL;
    const char *rest = word + strlen(option);
    *names_file = text_starts(rest, FILE_ENDING);
    rest += *names_file ? strlen(FILE_ENDING) : 0;
    return *rest == '\0' || *rest == '=' ? rest : NULL;
}

bool merged_options_among(const List *options, char *const *arguments)
{
    bool names_file = false;
    for (; *arguments != NULL && !text_equal(*arguments, "--"); arguments++)
        EACH(option, options)
            if (after_option(*arguments, *option, &names_file) != NULL)
                return true;
    return false;
}

static bool is_json(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '{';
}

/* Objects are merged key by key. Says whether a value of `from` has replaced a different one. */
static bool merge_json(cJSON *into, const cJSON *from)
{
    bool replaced = false;
    for (const cJSON *item = from->child; item != NULL; item = item->next) {
        cJSON *old = cJSON_GetObjectItemCaseSensitive(into, item->string);
        if (cJSON_IsObject(old) && cJSON_IsObject(item)) {
            replaced |= merge_json(old, item);
            continue;
        }
        replaced |= old != NULL && !cJSON_Compare(old, item, true);
        cJSON_DeleteItemFromObjectCaseSensitive(into, item->string);
        cJSON_AddItemToObject(into, item->string, cJSON_Duplicate(item, true));
    }
    return replaced;
}

static bool add_json(Merge *merge, const char *text, const char *source, bool *replaced,
                     Error *error)
{
    autojson *json = json_parse(text, strlen(text), source, error);
    if (json == NULL)
        return false;
    if (!cJSON_IsObject(json))
        return fail(error, _("%s: the file must hold one JSON object"), source);
    merge->json = merge->json ? merge->json : cJSON_CreateObject();
    *replaced = merge_json(merge->json, json);
    return true;
}

/* The file may be a pipe, as with <(command). */
static bool add_users_value(Merge *merge, const char *value, bool names_file, Error *error)
{
    names_file |= is_json(merge->presets) && !is_json(value);
    autoclose int fd = names_file ? open(value, O_RDONLY | O_CLOEXEC) : -1;
    autofree char *text = !names_file ? xstrdup(value)
                          : fd >= 0   ? file_read_descriptor(fd, JSON_MAX_BYTES, NULL)
                                      : NULL;
    if (text == NULL)
        return fail(error, _("cannot read %s: %s"), value, translate_errno(errno));
    merge->from_file |= names_file;
    list_add(&merge->texts, text_without_bom(text));
    bool replaced = false;
    return !is_json(merge->presets) ||
           add_json(merge, text, names_file ? value : merge->option, &replaced, error);
}

/* The preset's JSON wins, because it switches off what cannot work in a sandbox. */
static char *merged_value(Merge *merge, Error *error)
{
    if (!is_json(merge->presets)) {
        list_add_new(&merge->texts, merge->presets);
        return list_join(&merge->texts, "\n\n");
    }
    bool replaced = false;
    if (!add_json(merge, merge->presets, merge->option, &replaced, error))
        return NULL;
    if (replaced)
        fprintf(stderr, _("scopeshelf: in this sandbox, %s overrides that part of your %s\n"),
                merge->presets, merge->option);
    return cJSON_PrintUnformatted(merge->json);
}

static char *save_temporary(const char *text, Error *error)
{
    const char *folder = getenv("XDG_RUNTIME_DIR");
    autofree char *path = xasprintf("%s/option.XXXXXX", folder ? folder : "/tmp");
    autoclose int fd = mkstemp(path);
    if (fd >= 0 && file_write_all(fd, text, strlen(text)))
        return steal(&path);
    fail(error, _("cannot create %s: %s"), path, translate_errno(errno));
    return NULL;
}

/* Leaves only the first occurrence of the option, which is the preset's, with all values. */
static bool merge_option(List *command, const char *option, Error *error)
{
    AUTO(merge_free) Merge merge = {.option = option};
    autolist kept = {0};
    size_t place = 0;
    char **word = command->items;
    for (; *word != NULL && !text_equal(*word, "--"); word++) {
        bool names_file = false;
        const char *rest = after_option(*word, option, &names_file);
        if (rest == NULL || (*rest == '\0' && word[1] == NULL)) {
            list_add(&kept, *word);
            continue;
        }
        const char *value = *rest == '=' ? rest + 1 : *++word;
        if (merge.presets == NULL) {
            merge.presets = value;
            place = kept.count;
            LIST_ADD(&kept, option, value);
        } else if (!add_users_value(&merge, value, names_file, error)) {
            return false;
        }
    }
    if (merge.texts.count == 0)
        return true;
    list_add_all(&kept, (const char *const *)word);

    autofree char *value = merged_value(&merge, error);
    autofree char *file = value && merge.from_file ? save_temporary(value, error) : NULL;
    if (value == NULL || (merge.from_file && file == NULL))
        return false;
    free(kept.items[place]);
    free(kept.items[place + 1]);
    kept.items[place] = xasprintf("%s%s", option, file && merge.json == NULL ? FILE_ENDING : "");
    kept.items[place + 1] = steal(file ? &file : &value);
    list_free(command);
    list_extend(command, &kept);
    return true;
}

int merged_options_run(char *const *words, Error *error)
{
    autolist options = list_split(words[0], ",");
    autolist command = {0};
    list_add_all(&command, (const char *const *)words + 1);
    EACH(option, &options)
        if (!merge_option(&command, *option, error))
            return STATUS_FAILURE;
    execv(command.items[0], command.items);
    fail(error, _("cannot run %s: %s"), command.items[0], translate_errno(errno));
    return STATUS_CANNOT_RUN;
}
