#include "wrapper/policy/environment.h"

#include "banner/catalogue.h"
#include "banner/verbose.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/system.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/roots.h"
#include "wrapper/policy/secrets.h"
#include "wrapper/policy/settings.h"
#include "wrapper/scope/environment.h"
#include "wrapper/scope/private_data.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static bool choose_shell(Policy *policy, Error *error)
{
    const Machine *machine = policy->input.machine;
    const Entry *entry = config_last(&policy->merged.config, KEY_SHELL);
    const char *login = list_value(&machine->environment, "SHELL");
    autofree char *name = entry ? environment_expand(entry, entry->value, &machine->path_variables)
                                : xstrdup(login && *login ? login : machine->account_shell);
    policy->scope.shell =
        find_program(name, list_value(&machine->environment, "PATH"), policy->scope.folder);
    if (policy->scope.shell == NULL && entry == NULL && !policy_is_for_shell(policy))
        policy->scope.shell = xstrdup("/bin/sh");
    if (policy->scope.shell != NULL)
        return true;

    autofree char *origin =
        entry ? origin_describe(entry->origin, machine->home) : xstrdup("$SHELL");
    fail(error, _("cannot use the shell %s (%s): %s"), name, origin,
         access(name, F_OK) == 0 ? _("it is not a program") : translate_errno(errno));
    return advise(error, "%s", _("Name another with --shell PATH."));
}

/* An ad hoc shell is called after --app, or else after its folder. */
static void choose_names(Policy *policy)
{
    Scope *scope = &policy->scope;
    const char *name = config_value(&policy->merged.config, KEY_NAME);
    const Entry *app = config_last(&policy->merged.config, KEY_TERMINAL);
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

static void build_environment(Policy *policy)
{
    const Machine *machine = policy->input.machine;
    List *inside = &policy->environment;
    autofree char *folder = path_clean(policy->folder);
    list_set(inside, "HOME", machine->home);
    list_set(inside, "PWD", strstr(policy->folder, "/..") ? policy->scope.folder : folder);
    list_set(inside, "SHELL", policy->scope.shell);
    list_set(inside, "PATH", DEFAULT_PATH);
    list_set(inside, "TMPDIR", policy->backend.temp);
    list_set(inside, "XDG_RUNTIME_DIR", policy->backend.runtime);
    list_set(inside, "XDG_CACHE_HOME", policy->storage.cache);
    list_set(inside, "SCOPESHELF_SESSION", policy->backend.session); /* for presets to name */
    EACH(variable, &policy->backend.variables)
        list_assign(inside, *variable);
    if (machine->user != NULL) {
        list_set(inside, "USER", machine->user);
        list_set(inside, "LOGNAME", machine->user);
    }
    environment_apply(&policy->merged.config, &machine->environment, policy->scope.network, inside);
    settings_pass_variables(policy);

    secrets_announce(policy);
    if (scope_has_gate(&policy->scope))
        proxy_endpoint_announce(&policy->endpoint, &policy->scope, inside);
    if (policy_signs(policy)) {
        autofree char *agent = xasprintf("%s" SIGNING_SOCKET_ENDING, policy->backend.socket);
        list_set(inside, "SSH_AUTH_SOCK", agent);
    }

    autofree char *search_path =
        xasprintf("%s/bin:%s", policy->backend.session, list_value(inside, "PATH"));
    list_set(inside, "PATH", search_path);
    list_set(inside, "SCOPESHELF", policy->scope.name);
    list_set(inside, "SCOPESHELF_SESSION", policy->backend.session);
}

/* Grants are derived from variables such as PATH, and the project file may not cause any. */
static void build_survey_environment(Policy *policy)
{
    list_extend(&policy->survey_environment, &policy->environment);
    EACH(entry, &policy->layers.project) {
        autofree char *name = assignment_name(entry->value);
        const char *outside = list_value(&policy->input.machine->path_variables, name);
        if (entry->key == KEY_ENVIRONMENT)
            list_set(&policy->survey_environment, name, outside ? outside : "");
    }
}

static void explain_left_out(const Policy *policy)
{
    autolist names = {0};
    EACH(variable, &policy->input.machine->environment) {
        autofree char *name = assignment_name(*variable);
        if (list_value(&policy->environment, name) == NULL)
            list_take(&names, steal(&name));
    }
    list_sort(&names);
    verbose_step(_("chose the shell and its variables"));
    verbose_list(_("Not passed, because no preset and no -e names them:"), &names);
}

bool environment_settle(Policy *policy, Error *error)
{
    choose_names(policy);
    if (!choose_shell(policy, error))
        return false;
    policy->storage = storage_for(policy->input.machine, &policy->scope);
    build_environment(policy);
    build_survey_environment(policy);
    if (policy->scope.secrets.count > 0 && scope_has_gate(&policy->scope))
        roots_announce(policy);
    if (system_selected() == SYSTEM_MACOS)
        roots_replace_keychain(policy);
    if (verbose_is_on())
        explain_left_out(policy);
    return true;
}

void environment_lead_to_private_data(Policy *policy)
{
    static const char *const names[] = {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"};
    for (size_t i = 0; policy->backend.by_name && i < COUNT(names); i++) {
        const char *real = list_value(&policy->input.machine->path_variables, names[i]);
        const char *chosen = list_value(&policy->environment, names[i]);
        autoresolved folder = resolve_path(real);
        const Rule *rule = private_data_around(&policy->scope, folder.real);
        if (rule != NULL && text_equal(rule->path, folder.real) &&
            (chosen == NULL || text_equal(chosen, real)))
            list_set(&policy->environment, names[i], rule->kept_in);
    }
}
