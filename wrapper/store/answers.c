#include "wrapper/store/answers.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"

char *answers_path(const Machine *machine, const char *workspace)
{
    if (workspace == NULL)
        return path_join(machine->state_folder, "answers/settings.json");
    autofree char *name = launcher_short_name(path_name(workspace));
    return xasprintf("%s/answers/workspaces/%s-%016" PRIx64 ".json", machine->state_folder, name,
                     text_hash(workspace));
}

static bool read_one(const Machine *machine, const char *workspace, Config *layer, Error *error)
{
    autofree char *path = answers_path(machine, workspace);
    return (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) ||
           schema_read_file((Origin){LAYER_SETTINGS, intern(path)}, layer, error);
}

bool answers_read(const Machine *machine, const char *workspace, Config *layer, Error *error)
{
    autofree char *folder = workspace ? path_parent(workspace) : NULL;
    for (; folder != NULL && !path_within(machine->real_home, folder); path_ascend(folder)) {
        autoconfig above = {0};
        if (!read_one(machine, folder, &above, error))
            return false;
        EACH(entry, &above) {
            autofree char *path =
                *entry->value == '~' ? xstrdup(entry->value) : path_join(folder, entry->value);
            if (entry->key == KEY_BLOCKED && (*path == '~' || access(path, F_OK) == 0))
                config_add(layer, KEY_BLOCKED, path, entry->origin);
        }
    }
    return read_one(machine, workspace, layer, error);
}

#define MISSED "missed.json"

/* If it cannot be saved, a question is not asked. */
void answers_save_missed(const Machine *machine, const List *paths)
{
    autofree char *file = path_join(machine->state_folder, MISSED);
    autojson *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", SCHEMA_VERSION);
    json_add_list(json, "paths", paths);
    autofree char *text = json_format(json);
    autofree char *old = file_read(file, JSON_MAX_BYTES, NULL);
    if (text_equal(old, text) || !file_save(file, text, true))
        return;
}

List answers_read_missed(const Machine *machine)
{
    autofree char *file = path_join(machine->state_folder, MISSED);
    autofree char *text = file_read(file, JSON_MAX_BYTES, NULL);
    autojson *json = text ? cJSON_Parse(text) : NULL;
    List paths = {0};
    json_read_list(json, "paths", &paths);
    return paths;
}
