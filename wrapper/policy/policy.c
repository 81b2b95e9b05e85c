#include "wrapper/policy/policy.h"

#include "base/path.h"
#include "base/text.h"

enum {
    MAX_COMMAND_BYTES = 200
};

bool policy_signs(const Policy *policy)
{
    const Config *config = &policy->merged.config;
    return config_has(config, KEY_TRAITS, TRAIT_SIGNING) &&
           !list_has(&policy->merged.features, "ssh") &&
           list_value(&policy->input.machine->environment, "SSH_AUTH_SOCK") != NULL;
}

bool policy_hide_keys(const Policy *policy, char *text)
{
    bool found = false;
    EACH(variable, &policy->keys) {
        autofree char *name = assignment_name(*variable);
        const char *key = *variable + strlen(name) + 1;
        autofree char *placeholder = secret_placeholder(name, key);
        const size_t length = strlen(key);
        for (char *at = text; (at = strstr(at, key)) != NULL; at += length, found = true)
            memcpy(at, placeholder, length);
    }
    return found;
}

const char *policy_users_variable(const Policy *policy, const char *name)
{
    const char *value = list_value(&policy->input.machine->environment, name);
    EACH(entry, &policy->merged.config)
        if (entry->key == KEY_ENVIRONMENT && entry->origin.layer != LAYER_PROJECT &&
            !layer_is_preset(entry->origin.layer) && text_starts(entry->value, name) &&
            entry->value[strlen(name)] == '=')
            value = entry->value + strlen(name) + 1;
    return value != NULL && *value != '\0' ? value : NULL;
}

char *policy_command_line(const Policy *policy)
{
    autofree char *line = policy_is_for_shell(policy) ? xstrdup(path_name(policy->scope.shell))
                                                      : list_shell_line(&policy->input.command);
    policy_hide_keys(policy, line);
    return xstrndup(line, strnlen(line, MAX_COMMAND_BYTES));
}

void policy_free(Policy *policy)
{
    taint_log_free(&policy->taint_log);
    project_free(&policy->project);
    layers_free(&policy->layers);
    merged_free(&policy->merged);
    presets_free(&policy->agents);
    free(policy->workspace);
    free(policy->folder);
    backend_info_free(&policy->backend);
    proxy_endpoint_free(&policy->endpoint);
    private_data_close(&policy->private_data);
    placed_files_free(&policy->placed_files);
    storage_free(&policy->storage);
    list_free(&policy->keys);
    list_free(&policy->roots);
    scope_free(&policy->scope);
    list_free(&policy->environment);
    list_free(&policy->survey_environment);
    list_free(&policy->arguments);
    list_free(&policy->session_texts);
    free(policy->session.files.items);
    free(policy->session.stand_ins.items);
    *policy = (Policy){0};
}
