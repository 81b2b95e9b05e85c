#include "wrapper/store/storage.h"

#include <dirent.h>
#include <inttypes.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/system.h"
#include "wrapper/machine/resolve.h"

static Storage storage_at(const Machine *machine, const char *key, bool read_only_mode)
{
    /* Read-only mode has caches of its own, or it could plant code for a shell that can write. */
    const char *suffix = read_only_mode ? ".read-only" : "";
    autofree char *spelled = xasprintf("%s/git/%s", machine->state_folder, key);
    autoresolved git = resolve_path(spelled);
    return (Storage){
        .history = xasprintf("%s/history/%s%s", machine->state_folder, key, suffix),
        .cache = xasprintf("%s/%s%s", machine->cache_folder, key, suffix),
        .private_data = xasprintf("%s/private/%s%s", machine->state_folder, key, suffix),
        .git = xstrdup(git.real),
        .log = xasprintf("%s/log/%s.jsonl", machine->state_folder, key),
    };
}

bool storage_remove(const Machine *machine, const char *launcher, Error *error)
{
    autofree char *key = xasprintf("launchers/%s", launcher);
    for (int read_only_mode = 0; read_only_mode <= 1; read_only_mode++) {
        AUTO(storage_free) Storage storage = storage_at(machine, key, read_only_mode);
        autofree char *older = xasprintf("%s.1", storage.log);
        const char *const folders[] = {storage.history, storage.cache, storage.private_data,
                                       storage.git,     storage.log,   older};
        for (size_t i = 0; i < COUNT(folders); i++)
            if (!file_remove_tree(folders[i]))
                return fail(error, _("cannot remove %s: %s"), folders[i], translate_errno(errno));
    }
    return true;
}

bool storage_exists(const Machine *machine, const char *launcher)
{
    autofree char *key = xasprintf("launchers/%s", launcher);
    AUTO(storage_free) Storage storage = storage_at(machine, key, false);
    return access(storage.history, F_OK) == 0 || access(storage.log, F_OK) == 0;
}

Storage storage_for(const Machine *machine, const Scope *scope)
{
    autofree char *name = launcher_short_name(path_name(scope->folder));
    autofree char *key =
        scope->launcher ? xasprintf("launchers/%s", scope->launcher)
                        : xasprintf("workspaces/%s-%016" PRIx64, name, text_hash(scope->folder));
    autofree char *running = storage_running_folder(machine);
    Storage storage = storage_at(machine, key, scope->read_only_mode);
    storage.socket = xasprintf("%s/%d", running, getpid());
    return storage;
}

/* Homes can be shared between machines, and sockets cannot. */
List storage_git_stores(const Machine *machine, const char *launcher)
{
    static const char *const kinds[] = {"launchers", "workspaces"};
    List stores = {0};
    for (size_t i = 0; i < (launcher ? 1 : COUNT(kinds)); i++) {
        autofree char *folder = xasprintf("%s/git/%s", machine->state_folder, kinds[i]);
        autofree char *real = file_real_path(folder);
        autolist names = folder_list(folder, DT_DIR);
        EACH(name, &names)
            if (real != NULL && (launcher == NULL || text_equal(*name, launcher)))
                list_take(&stores, path_join(real, *name));
    }
    return stores;
}

char *storage_running_folder(const Machine *machine)
{
    /* A Mac's name changes with its network. */
    return xasprintf("%s/running/%s", machine->state_folder,
                     system_selected() == SYSTEM_MACOS ? "mac" : machine->hostname);
}

bool storage_create(const Scope *scope, Error *error)
{
    EACH(rule, &scope->rules) {
        if (!rule->file_id.to_create)
            continue;
        autofree char *parent = path_parent(rule->path);
        const bool needed =
            rule->purpose == PURPOSE_STORAGE || zone_is_readable(scope_decide(scope, parent).zone);
        /* A repository that has been deleted since the survey is not made again. */
        const bool is_orphan = rule->purpose == PURPOSE_GIT && access(parent, F_OK) != 0;
        if (needed && !is_orphan && !folder_create(rule->path))
            return fail(error, _("cannot create %s: %s"), rule->path, translate_errno(errno));
    }
    return true;
}

void storage_free(Storage *storage)
{
    free(storage->history);
    free(storage->cache);
    free(storage->private_data);
    free(storage->git);
    free(storage->log);
    free(storage->socket);
}
