#include "wrapper/cli/identity.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/scope/environment.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static bool choose_shell(Start *start, Error *error)
{
    const Host *host = start->invocation->host;
    const Entry *entry = config_last(&start->merged.config, KEY_SHELL);
    const char *login = list_value(&host->environment, "SHELL");
    autofree char *name = entry ? environment_expand(entry, entry->value, &host->places)
                                : xstrdup(login && *login ? login : host->account_shell);
    start->scope.shell =
        host_find_program(name, list_value(&host->environment, "PATH"), start->scope.folder);
    if (start->scope.shell == NULL && entry == NULL && start->invocation->program.count > 0)
        start->scope.shell = xstrdup("/bin/sh");
    if (start->scope.shell != NULL)
        return true;

    autofree char *origin = entry ? origin_describe(entry->origin, host->home) : xstrdup("$SHELL");
    fail(error, _("cannot use the shell %s (%s): %s"), name, origin,
         access(name, F_OK) == 0 ? _("it is not a program") : translate_errno(errno));
    return advise(error, "%s", _("Name another with --shell PATH."));
}

/* An ad hoc shell is called after --app, or else after its folder. */
static void choose_names(Start *start)
{
    Scope *scope = &start->scope;
    const char *name = config_value(&start->merged.config, KEY_NAME);
    const Entry *app = config_last(&start->merged.config, KEY_TERMINAL);
    if (scope->launcher != NULL) {
        scope->label = xstrdup(name ? name : scope->launcher);
        scope->name = xstrdup(scope->launcher);
        return;
    }
    const bool named_app = app != NULL && app->origin.layer == LAYER_COMMAND_LINE;
    autofree char *rooted = path_join("/", named_app ? app->value : scope->folder);
    autofree char *clean = path_clean(rooted);
    autofree char *path = text_before(clean, named_app ? ".app" : "");
    autofree char *short_name = launcher_short_name(path_name(path));
    scope->label = xstrdup(*path_name(path) ? path_name(path) : path);
    scope->name = xstrdup(*short_name ? short_name : "sandbox");
}

static void build_environment(Start *start, const char *spelled_folder)
{
    const Host *host = start->invocation->host;
    List *inside = &start->environment;
    autofree char *folder = path_clean(spelled_folder);
    list_set(inside, "HOME", host->home);
    list_set(inside, "PWD", strstr(spelled_folder, "/..") ? start->scope.folder : folder);
    list_set(inside, "SHELL", start->scope.shell);
    list_set(inside, "PATH", DEFAULT_PATH);
    list_set(inside, "TMPDIR", start->site.temp);
    list_set(inside, "XDG_RUNTIME_DIR", start->site.runtime);
    list_set(inside, "XDG_CACHE_HOME", start->storage.cache);
    list_extend(inside, &start->site.variables);
    if (host->user != NULL) {
        list_set(inside, "USER", host->user);
        list_set(inside, "LOGNAME", host->user);
    }
    environment_apply(&start->merged.config, &host->environment, start->scope.network, inside);

    if (start->scope.network == NETWORK_FILTER)
        entrance_announce(&start->entrance, inside);

    autofree char *search_path =
        xasprintf("%s/bin:%s", start->site.session, list_value(inside, "PATH"));
    list_set(inside, "PATH", search_path);
    list_set(inside, "SCOPESHELF", start->scope.name);
    list_set(inside, "SCOPESHELF_SESSION", start->site.session);
}

bool identity_settle(Start *start, const char *folder, Error *error)
{
    choose_names(start);
    if (!choose_shell(start, error))
        return false;
    start->storage = storage_for(start->invocation->host, &start->scope);
    build_environment(start, folder);
    return true;
}
