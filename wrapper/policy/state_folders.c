#include "wrapper/policy/state_folders.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/policy/entries.h"
#include "wrapper/scope/environment.h"
#include "wrapper/scope/state.h"

/* Agents remove their empty folders, and a mount is lost with the folder that it is on. */
#define KEEP_FILE ".scopeshelf-keep"

static bool lists_names(Key key)
{
    return key == KEY_STATE_DATA || key == KEY_STATE_PRIVATE || key == KEY_STATE_PROTECTED ||
           key == KEY_STATE_SETTINGS || key == KEY_STATE_HARMLESS_KEYS ||
           key == KEY_STATE_BY_PROJECT;
}

static bool is_users(Layer layer)
{
    return !layer_is_preset(layer) && layer != LAYER_PROJECT;
}

static bool entry_is_users_writable(const Entry *entry)
{
    return (entry->key == KEY_WRITABLE || entry->key == KEY_WORKING_DIRECTORY) &&
           is_users(entry->origin.layer);
}

UsersGrants users_grants_read(const Machine *machine, const Config *config, const char *workspace)
{
    UsersGrants grants = {0};
    AUTO(error_free) Error ignored = {0};
    EACH(entry, config) {
        autofree char *path =
            entry_is_users_writable(entry) ? entry_path(machine, entry, workspace, &ignored) : NULL;
        struct stat status;
        if (path != NULL)
            PUSH(&grants, (UsersGrant){path_clean(path), entry->origin,
                                       stat(path, &status) == 0 ? status : (struct stat){0}});
    }
    return grants;
}

const UsersGrant *users_grants_find(const UsersGrants *grants, const char *path)
{
    struct stat status;
    const bool exists = path != NULL && stat(path, &status) == 0;
    EACH(grant, grants)
        if (text_equal(grant->path, path) || (exists && file_is_same(&status, &grant->status)))
            return grant;
    return NULL;
}

void users_grants_free(UsersGrants *grants)
{
    EACH(grant, grants)
        free(grant->path);
    free(grants->items);
}

/* A relative name lies in the preset's first folder. */
static Config names_in(const Config *config, const Entry *folder, const List *variables)
{
    autofree char *path = environment_expand(folder, folder->value, variables);
    const Entry *first = NULL;
    Config names = {0};
    EACH(entry, config) {
        if (entry->origin.source != folder->origin.source)
            continue;
        if (entry->key == KEY_STATE_FOLDERS && first == NULL)
            first = entry;
        autofree char *name =
            lists_names(entry->key) ? environment_expand(entry, entry->value, variables) : NULL;
        if (name != NULL && (*name == '/' ? path_below(name, path) : first == folder))
            config_add(&names, entry->key, *name == '/' ? path_rest(name, path) : name,
                       entry->origin);
    }
    return names;
}

/* A second preset that names the same folder adds to the first one's lists. */
static void add_folder(StateFolders *folders, const char *path, Origin origin, const Config *names)
{
    EACH(folder, folders) {
        if (text_equal(folder->path, path)) {
            config_append(&folder->names, names);
            return;
        }
    }
    PUSH(folders, (StateFolder){xstrdup(path), .origin = origin});
    config_append(&folders->items[folders->count - 1].names, names);
}

StateFolders state_folders_find(const Machine *machine, const Config *config, const char *workspace)
{
    AUTO(users_grants_free) UsersGrants grants = users_grants_read(machine, config, workspace);
    StateFolders folders = {0};
    if (config_last(config, KEY_STATE_FOLDERS) == NULL)
        return folders;
    autolist inside = {0};
    list_extend(&inside, &machine->path_variables);
    EACH(entry, config)
        if (entry->key == KEY_ENVIRONMENT && is_users(entry->origin.layer))
            list_assign(&inside, entry->value);

    const List *const variables[] = {&machine->path_variables, &machine->default_paths, &inside};
    EACH(entry, config) {
        autolist seen = {0};
        for (size_t i = 0; i < COUNT(variables) && entry->key == KEY_STATE_FOLDERS; i++) {
            autofree char *spelled = environment_expand(entry, entry->value, variables[i]);
            autofree char *path = spelled ? path_clean(spelled) : NULL;
            if (path == NULL || !list_add_new(&seen, path))
                continue;
            const bool granted = variables[i] == &machine->path_variables ||
                                 users_grants_find(&grants, path) != NULL;
            autoconfig names = granted ? names_in(config, entry, variables[i]) : (Config){0};
            if (granted)
                add_folder(&folders, path, entry->origin, &names);
        }
    }
    return folders;
}

void state_folders_free(StateFolders *folders)
{
    EACH(folder, folders) {
        free(folder->path);
        config_free(&folder->names);
    }
    free(folders->items);
}

static bool is_missing(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool create_file(const char *path)
{
    autofree char *parent = path_parent(path);
    autoclose int fd =
        folder_create(parent) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    const char *text = text_ends(path, ".json") ? "{}\n" : "";
    return fd >= 0 ? file_write_all(fd, text, strlen(text)) : errno == EEXIST;
}

static bool create_kept_folder(const char *path)
{
    autofree char *keep = path_join(path, KEEP_FILE);
    return folder_create(path) &&
           (!is_real_folder(path) || !is_missing(keep) || create_file(keep) || errno == EACCES);
}

static bool create_name(const Entry *entry, const char *path, const char *project)
{
    const bool is_folder = text_ends(entry->value, "/");
    if (entry->key == KEY_STATE_PRIVATE && is_folder)
        return create_kept_folder(path);
    if ((entry->key == KEY_STATE_PRIVATE || entry->key == KEY_STATE_PROTECTED) && is_missing(path))
        return is_folder ? folder_create(path) : create_file(path);
    if (entry->key != KEY_STATE_BY_PROJECT)
        return true;
    autofree char *name = project ? naming_encode(strchr(entry->value, '=') + 1, project) : NULL;
    autofree char *own = name && strlen(name) <= NAME_MAX ? path_join(path, name) : NULL;
    return create_kept_folder(path) &&
           (own == NULL || !is_real_folder(path) || create_kept_folder(own));
}

bool state_folder_create(const StateFolder *folder, const char *project, Error *error)
{
    if (!folder_create(folder->path))
        return fail(error, _("cannot create %s: %s"), folder->path, translate_errno(errno));
    EACH(entry, &folder->names) {
        autofree char *name = state_entry_name(entry);
        autofree char *path = path_join(folder->path, name);
        if (!create_name(entry, path, project))
            return fail(error, _("cannot create %s: %s"), path, translate_errno(errno));
    }
    return true;
}

char *state_entry_name(const Entry *entry)
{
    return entry->key == KEY_STATE_BY_PROJECT || entry->key == KEY_STATE_HARMLESS_KEYS
               ? assignment_name(entry->value)
               : text_before(entry->value, "/");
}
