#include "wrapper/cli/start.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "banner/question.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/shim.h"
#include "wrapper/cli/folder.h"
#include "wrapper/cli/layers.h"
#include "wrapper/cli/report.h"
#include "wrapper/config/launcher.h"

#include "wrapper/host/place.h"
#include "wrapper/host/survey.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/build.h"
#include "wrapper/scope/environment.h"
#include "wrapper/scope/names.h"
#include "wrapper/scope/serial.h"
#include "wrapper/supervisor/supervisor.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static bool runs_shell(const Start *start)
{
    return start->invocation->program.count == 0;
}

static bool choose_shell(Start *start, Error *error)
{
    const Host *host = start->invocation->host;
    const Entry *entry = config_last(&start->config, KEY_SHELL);
    const char *login = list_value(&host->environment, "SHELL");
    autofree char *name = entry ? environment_expand(entry, entry->value, &host->places)
                                : xstrdup(login && *login ? login : host->account_shell);
    start->scope.shell =
        host_find_program(name, list_value(&host->environment, "PATH"), start->scope.folder);
    if (start->scope.shell == NULL && entry == NULL && !runs_shell(start))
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
    const char *name = config_value(&start->config, KEY_NAME);
    const Entry *app = config_last(&start->config, KEY_TERMINAL);
    if (scope->launcher != NULL) {
        scope->label = xstrdup(name ? name : scope->launcher);
        scope->name = xstrdup(scope->launcher);
        return;
    }
    const bool named_app = app != NULL && app->origin.layer == LAYER_COMMAND_LINE;
    autofree char *rooted = path_join("/", named_app ? app->value : scope->folder);
    autofree char *path = path_clean(rooted);
    if (named_app && text_ends(path, ".app"))
        path[strlen(path) - strlen(".app")] = '\0';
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
    if (host->user != NULL) {
        list_set(inside, "USER", host->user);
        list_set(inside, "LOGNAME", host->user);
    }
    environment_apply(&start->config, &host->environment, start->scope.network, inside);

    autofree char *search_path =
        xasprintf("%s/bin:%s", start->site.session, list_value(inside, "PATH"));
    list_set(inside, "PATH", search_path);
    list_set(inside, "SCOPESHELF", start->scope.name);
    list_set(inside, "SCOPESHELF_SESSION", start->site.session);
}

static void build_command(Start *start)
{
    if (runs_shell(start)) {
        const ShimStart shim = {start->scope.shell, start->site.session, start->storage.history,
                                start->site.login_shell};
        start->arguments = shim_command(&shim, &start->environment);
        for (const Embedded *file = shim_files; file->name != NULL; file++)
            if (shim_is_for(file, start->scope.shell))
                PUSH(&start->session.files, *file);
    }
    list_add_all(&start->arguments, (const char *const *)start->invocation->program.items);

    EACH(variable, &start->environment)
        list_take(&start->scope.variables, xstrndup(*variable, strcspn(*variable, "=")));
    list_sort(&start->scope.variables);
    autojson *json = scope_to_json(&start->scope);
    start->scope_text = cJSON_PrintUnformatted(json);
    PUSH(&start->session.files, (Embedded){SESSION_SCOPE, start->scope_text});
    start->session.binary = start->invocation->host->binary;
}

static bool is_bare(const Start *start)
{
    EACH(entry, &start->config)
        if (entry->key == KEY_WORKING_DIRECTORY ||
            (entry->origin.layer == LAYER_COMMAND_LINE &&
             (entry->key == KEY_WRITABLE || entry->key == KEY_READ_ONLY)))
            return false;
    return start->scope.launcher == NULL;
}

bool start_resolve(Start *start, const Invocation *invocation, bool may_ask, Error *error)
{
    const Host *host = invocation->host;
    Scope *scope = &start->scope;
    *start = (Start){.invocation = invocation, .site = sandbox_site()};
    if (!ledger_read(host, &start->ledger, error) ||
        !layers_gather(invocation, &start->config, &scope->launcher, error))
        return false;
    if (may_ask && runs_shell(start) && is_bare(start) && question_possible())
        folder_offer_current(host, &start->config);

    autofree char *workspace = NULL;
    if (!folder_choose_workspace(host, &start->config, &workspace, error))
        return false;
    autofree char *folder = host_absolute(host, workspace ? workspace : ".", error);
    if (folder == NULL)
        return false;
    autoplace place = place_locate(folder);
    const char *mode = config_value(&start->config, KEY_NETWORK_MODE);
    scope->home = xstrdup(host->real_home);
    scope->folder = xstrdup(place.real);
    scope->workspace = xstrdup(workspace ? place.real : NULL);
    scope->network = mode ? (Network)name_find(network_names, NETWORK_COUNT, mode) : NETWORK_OPEN;
    scope->guards_missing = start->site.guards_missing;
    choose_names(start);
    if (!choose_shell(start, error))
        return false;
    start->storage = storage_for(host, scope);
    build_environment(start, folder);

    const Survey survey = {host,           &start->ledger,  &start->site,
                           &start->config, &start->storage, scope->shell,
                           workspace,      folder,          &start->environment};
    if (!survey_run(&survey, &start->facts, error) || !scope_build(scope, &start->facts, error) ||
        !folder_check_shown(scope, error))
        return false;
    if (start->site.shares_abstract_sockets && scope->network == NETWORK_OPEN)
        scope_notice(scope, NOTICE_KERNEL,
                     _("abstract sockets, such as X11's (--no-network does)"));
    build_command(start);
    return true;
}

bool start_is_possible(Error *error)
{
    if (sandbox_enclosing() == NULL)
        return true;
    fail(error, "%s", _("this shell is sandboxed already, and sandboxes do not nest"));
    return advise(error, "%s", _("Leave it with exit, or use another window."));
}

int start_run(const Start *start, Error *error)
{
    const Invocation *invocation = start->invocation;
    if (!storage_create(&start->scope, error) ||
        !ledger_record(invocation->host, &start->ledger, &start->scope, error))
        return STATUS_FAILURE;

    const bool is_shell = runs_shell(start);
    const char *terminal_type = list_value(&start->environment, "TERM");
    const bool has_title = is_shell && terminal_type != NULL &&
                           !text_equal(terminal_type, "dumb") &&
                           !text_equal(terminal_type, "linux");
    autofree char *title = xasprintf("[sandbox] %s", start->scope.label);
    const Launch launch = {
        .scope = &start->scope,
        .session = &start->session,
        .arguments = &start->arguments,
        .environment = &start->environment,
        .is_shell = is_shell,
        .title = has_title ? title : NULL,
        .greet = is_shell && invocation->quiet == NULL ? report_banner : NULL,
    };
    return supervisor_run(&launch, error);
}

void start_free(Start *start)
{
    config_free(&start->config);
    ledger_free(&start->ledger);
    site_free(&start->site);
    storage_free(&start->storage);
    facts_free(&start->facts);
    scope_free(&start->scope);
    list_free(&start->environment);
    list_free(&start->arguments);
    free(start->scope_text);
    free(start->session.files.items);
}
