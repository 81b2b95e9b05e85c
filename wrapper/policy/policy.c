#include "wrapper/policy/policy.h"

#include "base/path.h"

enum {
    MAX_COMMAND_BYTES = 200
};

char *policy_command_line(const Policy *policy)
{
    autofree char *line = policy_is_for_shell(policy) ? xstrdup(path_name(policy->scope.shell))
                                                      : list_shell_line(&policy->input.command);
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
    scope_free(&policy->scope);
    list_free(&policy->environment);
    list_free(&policy->survey_environment);
    list_free(&policy->arguments);
    list_free(&policy->session_texts);
    free(policy->session.files.items);
    free(policy->session.stand_ins.items);
    *policy = (Policy){0};
}
