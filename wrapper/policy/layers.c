#include "wrapper/policy/layers.h"

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"

static char *find_launcher(const Machine *machine, const char *name, Error *error)
{
    char *launcher = launcher_find(machine->config_folder, name, error);
    autofree char *path = text_before(name, ":ro");
    if (launcher == NULL && access(path, F_OK) == 0)
        advise(error, _("A path needs a slash: ./%s"), name);
    return launcher;
}

/* A relative --block may be meant from the workspace or from here. Blocking both is safe. */
static void add_blocks_from_here(const PolicyInput *input, Config *layer)
{
    EACH(entry, &input->flags) {
        if (entry->key != KEY_BLOCKED || strchr("/~", *entry->value) != NULL)
            continue;
        AUTO(error_free) Error ignored = {0};
        autofree char *path = machine_absolute_path(input->machine, entry->value, &ignored);
        if (path != NULL && access(path, F_OK) == 0)
            config_add(layer, KEY_BLOCKED, path, entry->origin);
    }
}

static bool approve(const Policy *policy, Error *error)
{
    const Machine *machine = policy->input.machine;
    const Prompts *prompts = policy->input.prompts;
    if (prompts != NULL && prompts->accept_project(machine, &policy->project))
        return project_accept(machine, &policy->project, error);
    autofree char *reason = project_describe_reason(machine, &policy->project);
    fail(error, "%s", reason);
    return advise(error, "%s", _("Read it. To accept it as it now stands: scopeshelf trust"));
}

static bool gather_project(Policy *policy, Error *error)
{
    Project *project = &policy->project;
    for (;; project_free(project)) {
        if (!project_find(policy->input.machine, &policy->taint_log, project, error) ||
            (project->approval_reason != APPROVAL_NOT_NEEDED && !approve(policy, error)))
            return false;
        /* Once the user has accepted that one has vanished, another may lie further up. */
        if (project->approval_reason != APPROVAL_VANISHED)
            break;
    }
    config_append(&policy->layers.project, &project->layer);
    return true;
}

bool layers_gather(Policy *policy, Error *error)
{
    const PolicyInput *input = &policy->input;
    const Machine *machine = input->machine;
    Layers *layers = &policy->layers;
    config_append(&layers->command_line, &input->flags);
    add_blocks_from_here(input, &layers->command_line);
    if (!layers_read_shared(layers, machine->config_folder, error))
        return false;
    if (input->mode == POLICY_SETTINGS)
        config_free(&layers->settings);
    if (input->mode == POLICY_SETTINGS || input->mode == POLICY_LAUNCHER) {
        EACH(entry, &input->flags)
            if (!schema_can_write(entry, error))
                return false;
        return true;
    }
    if (!gather_project(policy, error))
        return false;

    const bool named = input->launcher != NULL;
    const char *name = named ? input->launcher : config_value(&layers->project, KEY_LAUNCHER);
    if (name == NULL)
        return true;
    policy->scope.launcher = find_launcher(machine, name, error);
    if (policy->scope.launcher != NULL)
        return launcher_read(machine->config_folder, policy->scope.launcher, &layers->launcher,
                             error);
    autofree char *word = text_shell_word(name);
    return !named && advise(error, _("%s names it. To create it: scopeshelf new %s"),
                            policy->project.path, word);
}
