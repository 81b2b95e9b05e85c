#include "wrapper/cli/layers.h"

#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/preset.h"

static char *find_launcher(const Host *host, const char *name, Error *error)
{
    char *launcher = launcher_find(host->config_folder, name, error);
    autofree char *path = xstrndup(name, strlen(name) - (text_ends(name, ":ro") ? 3 : 0));
    if (launcher == NULL && access(path, F_OK) == 0)
        advise(error, _("A path needs a slash: ./%s"), name);
    return launcher;
}

/* A relative --block may be meant from the workspace or from here. Blocking both is safe. */
static void add_blocks_from_here(const Invocation *invocation, Config *config)
{
    EACH(entry, &invocation->layer) {
        if (entry->key != KEY_BLOCKED || strchr("/~", *entry->value) != NULL)
            continue;
        AUTO(error_free) Error ignored = {0};
        autofree char *path = host_absolute(invocation->host, entry->value, &ignored);
        if (path != NULL && access(path, F_OK) == 0)
            config_add(config, KEY_BLOCKED, path, entry->origin);
    }
}

bool layers_gather(const Invocation *invocation, Config *config, char **launcher, Error *error)
{
    const Host *host = invocation->host;
    autoconfig layer = {0};
    if (invocation->names.count > 0) {
        *launcher = find_launcher(host, invocation->names.items[0], error);
        if (*launcher == NULL || !launcher_read(host->config_folder, *launcher, &layer, error))
            return false;
    }
    if (!preset_add_defaults(config, error))
        return false;
    config_append(config, &layer);
    config_append(config, &invocation->layer);
    add_blocks_from_here(invocation, config);
    return true;
}
