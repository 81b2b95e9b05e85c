#include "wrapper/policy/workspace.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/machine/hard_links.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/entries.h"
#include "wrapper/policy/layers.h"

bool workspace_flags_name_path(const Policy *policy)
{
    const Config *flags = &policy->input.flags;
    return config_last(flags, KEY_WRITABLE) != NULL || config_last(flags, KEY_READ_ONLY) != NULL ||
           config_last(flags, KEY_WORKING_DIRECTORY) != NULL;
}

bool workspace_is_open(const Policy *policy)
{
    return policy->scope.launcher == NULL && policy->project.path == NULL &&
           !workspace_flags_name_path(policy) &&
           config_last(&policy->layers.settings, KEY_WORKING_DIRECTORY) == NULL;
}

void workspace_offer_current(Policy *policy)
{
    const Machine *machine = policy->input.machine;
    const Prompts *prompts = policy->input.prompts;
    if (prompts == NULL || prompts->work_in == NULL || !workspace_is_open(policy) ||
        machine->current_folder == NULL || !layers_allow_questions(&policy->layers))
        return;
    autoresolved here = resolve_path(machine->current_folder);
    autofree char *shown = path_abbreviate(here.real, machine->real_home);
    if (!path_within(machine->real_home, here.real) && prompts->work_in(shown))
        config_add(&policy->layers.command_line, KEY_WORKING_DIRECTORY, here.real,
                   (Origin){LAYER_COMMAND_LINE, NULL});
}

bool workspace_choose(Policy *policy, Error *error)
{
    const Entry *named = config_last(&policy->merged.config, KEY_WORKING_DIRECTORY);
    if (named != NULL)
        return (policy->workspace = entry_path(policy->input.machine, named, NULL, error)) != NULL;
    EACH(entry, &policy->merged.config) {
        if (entry->key != KEY_WRITABLE || entry->origin.layer != LAYER_COMMAND_LINE)
            continue;
        autoresolved resolved = resolve_path(entry->value);
        if (resolved.file_id.kind == KIND_FOLDER) {
            policy->workspace = xstrdup(entry->value);
            break;
        }
    }
    return true;
}

static bool refuse_hidden(const Scope *scope, Error *error)
{
    autofree char *folder = path_abbreviate(scope->folder, scope->home);
    fail(error, _("the current folder, %s, is not granted"), folder);

    autolist granted = {0};
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_GRANT && !layer_is_preset(rule->origin.layer))
            list_take(&granted, path_abbreviate(rule->path, scope->home));
    autofree char *list = list_join(&granted, ", ");
    if (granted.count > 0)
        advise(error, _("Granted: %s"), list);
    else
        advise(error, "%s", _("Nothing is granted."));
    return advise(error, "%s",
                  path_within(scope->home, scope->folder)
                      ? _("Home cannot be a workspace. Go to a project and add --cd .")
                      : _("To work here, add --cd ."));
}

/* A workspace widens to the repository around it only on request, and never to home. */
static bool check_repository(Policy *policy, Error *error)
{
    Scope *scope = &policy->scope;
    autofree char *top = scope->workspace ? git_top_of(scope->workspace) : NULL;
    if (top == NULL || !verdict_hides(scope_decide(scope, top)))
        return true;
    if (!path_within(scope->home, top)) {
        scope_notice(scope, NOTICE_REPOSITORY, top);
        return true;
    }
    autofree char *shown = path_abbreviate(top, scope->home);
    return !config_has(&policy->layers.command_line, KEY_ENABLE, FEATURE_REPOSITORY) ||
           fail(error, _("cannot grant the repository in %s: that would show your whole home"),
                shown);
}

static void notice_hard_links(Scope *scope)
{
    EACH(rule, &scope->rules) {
        const bool is_project = rule->zone == ZONE_WRITABLE && rule->file_id.kind == KIND_FOLDER &&
                                !layer_is_preset(rule->origin.layer);
        autolist folders = is_project ? hard_links_find(rule->path) : (List){0};
        EACH(folder, &folders)
            if (zone_is_writable(scope_decide(scope, *folder).zone))
                scope_notice(scope, NOTICE_HARD_LINKS, *folder);
    }
}

bool workspace_check(Policy *policy, Error *error)
{
    Scope *scope = &policy->scope;
    const bool must_show =
        policy->input.mode == POLICY_START || policy->input.mode == POLICY_REPORT;
    if (!check_repository(policy, error))
        return false;
    if (must_show)
        notice_hard_links(scope);
    return !must_show || zone_is_readable(scope_decide(scope, scope->folder).zone) ||
           refuse_hidden(scope, error);
}
