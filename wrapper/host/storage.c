#include "wrapper/host/storage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/config/launcher.h"

/* FNV-1a. It is part of stored folder names, so it must never change. */
static uint64_t hash(const char *text)
{
    uint64_t value = 0xcbf29ce484222325;
    for (; *text != '\0'; text++)
        value = (value ^ (unsigned char)*text) * 0x100000001b3;
    return value;
}

Storage storage_for(const Host *host, const Scope *scope)
{
    autofree char *name = launcher_short_name(path_name(scope->folder));
    autofree char *key = scope->launcher
                             ? xasprintf("launchers/%s", scope->launcher)
                             : xasprintf("workspaces/%s-%016" PRIx64, name, hash(scope->folder));
    return (Storage){
        .history = xasprintf("%s/history/%s", host->state_folder, key),
        .cache = xasprintf("%s/%s", host->cache_folder, key),
    };
}

bool storage_create(const Scope *scope, Error *error)
{
    EACH(rule, &scope->rules) {
        autofree char *parent = path_parent(rule->path);
        const bool exposed = rule->purpose == PURPOSE_OWN && rule->identity.kind == KIND_FOLDER &&
                             zone_is_readable(scope_decide(scope, parent).zone);
        if ((rule->purpose == PURPOSE_STORAGE || exposed) && !folder_create(rule->path))
            return fail(error, _("cannot create %s: %s"), rule->path, translate_errno(errno));
    }
    return true;
}

void storage_free(Storage *storage)
{
    free(storage->history);
    free(storage->cache);
}
