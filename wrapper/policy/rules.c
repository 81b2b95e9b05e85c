#include "wrapper/policy/rules.h"

#include "banner/catalogue.h"
#include "banner/verbose.h"
#include "base/path.h"
#include "wrapper/config/secret_entry.h"
#include "wrapper/git/copies.h"
#include "wrapper/policy/survey.h"
#include "wrapper/scope/build.h"

bool rules_merge(const Policy *policy, const Layers *layers, Merged *merged, Error *error)
{
    if (!merge_layers(layers, policy->input.machine->config_folder, merged, error))
        return false;
    const Origin built_in = {LAYER_BUILT_IN, NULL};
    for (size_t i = 0; i < merged->config.count; i++) {
        const Entry *entry = &merged->config.items[i];
        autosecretentry secret =
            entry->key == KEY_SECRETS ? secret_entry_parse(entry->value) : (SecretEntry){0};
        if (secret.file != NULL)
            config_add(&merged->config, KEY_BLOCKED, secret.file, entry->origin);
    }
    EACH(agent, &policy->agents) {
        if (list_has(&merged->presets, agent->name))
            continue;
        /* Another grant may include the state of an agent whose preset is off. */
        EACH(entry, &agent->layer) {
            if (entry->key == KEY_AGENT_SIGN_IN)
                config_add(&merged->config, KEY_BLOCKED, entry->value, built_in);
            if (entry->key == KEY_STATE_FOLDERS || entry->key == KEY_WRITABLE)
                config_add(&merged->config, KEY_PROTECTED, entry->value, built_in);
        }
    }
    return true;
}

static void explain_missing(const Policy *policy, const Facts *facts, const char *home)
{
    autolist missing = {0};
    EACH(candidate, &facts->candidates) {
        autofree char *shown = path_abbreviate(candidate->path.given, home);
        if (candidate_is_grant(candidate) && candidate->path.file_id.kind == KIND_MISSING &&
            !path_within(candidate->path.given, policy->backend.session))
            list_add_new(&missing, shown);
    }
    verbose_list(_("Not granted, because they do not exist:"), &missing);
}

bool rules_make(const Policy *policy, const Config *config, const TaintLog *taint_log,
                const char *only_required, Scope *scope, Error *error)
{
    const Survey survey = {.machine = policy->input.machine,
                           .backend = &policy->backend,
                           .config = config,
                           .shell = policy->scope.shell,
                           .workspace = policy->workspace,
                           .real_workspace = policy->scope.workspace,
                           .folder = policy->folder,
                           .environment = &policy->survey_environment,
                           .patterns = &policy->scope.patterns,
                           .read_only_mode = policy->merged.read_only_mode};
    autolist left_out = {0};
    AUTO(facts_free) Facts facts = {.only_required = only_required, .left_out = &left_out};
    if (!survey_run(&survey, &policy->storage, taint_log, &facts, error))
        return false;
    verbose_step(_("looked up the paths, startup files and repositories"));
    if (!scope_build(scope, &facts, error))
        return false;
    if (!survey.read_only_mode)
        git_copies_assign(scope, policy->storage.git);
    verbose_step(_("made the rules"));
    EACH(reason, &left_out)
        verbose_list(_("Left out:"), &(List){reason, 1});
    if (verbose_is_on())
        explain_missing(policy, &facts, scope->home);
    return true;
}
