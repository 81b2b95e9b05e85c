#include "wrapper/policy/layers.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"
#include "wrapper/store/answers.h"

static bool read_launcher(Policy *policy, const char *name, Error *error)
{
    const char *config_folder = policy->input.machine->config_folder;
    policy->scope.launcher = launcher_find(config_folder, name, error);
    if (policy->scope.launcher != NULL)
        return launcher_read(config_folder, policy->scope.launcher, &policy->layers.launcher,
                             error);
    autofree char *path = text_before(name, ":ro");
    return access(path, F_OK) == 0 && advise(error, _("A path needs a slash: ./%s"), name);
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

char *entry_portable_value(const Machine *machine, const Entry *entry)
{
    const Key key = entry->key;
    const bool holds_path = key == KEY_WRITABLE || key == KEY_READ_ONLY || key == KEY_BLOCKED ||
                            key == KEY_APPENDED_PROFILES || key == KEY_WORKING_DIRECTORY;
    return holds_path && *entry->value == '/' ? machine_portable_path(machine, entry->value)
                                              : xstrdup(entry->value);
}

bool layers_allow_questions(const Layers *layers)
{
    const char *saved = config_value(&layers->launcher, KEY_QUESTIONS);
    return !text_equal(saved ? saved : config_value(&layers->settings, KEY_QUESTIONS), "false") &&
           !config_has(&layers->project, KEY_QUESTIONS, "false") &&
           !config_has(&layers->command_line, KEY_QUESTIONS, "false") &&
           !config_has(&layers->managed, KEY_QUESTIONS, "false");
}

static bool approve(const Policy *policy, Error *error)
{
    const Machine *machine = policy->input.machine;
    const Prompts *prompts = policy->input.prompts;
    if (prompts != NULL && layers_allow_questions(&policy->layers) &&
        prompts->accept_project(machine, &policy->project))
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
    if (!answers_read(machine, NULL, &layers->settings, error))
        return false;
    if (input->mode == POLICY_SETTINGS || input->mode == POLICY_LAUNCHER) {
        EACH(entry, &input->flags)
            if (!schema_can_write(entry, error))
                return false;
        return true;
    }
    /* A launcher that the user names is read first, as it may forbid the question about the file.
     */
    if (input->launcher != NULL)
        return read_launcher(policy, input->launcher, error) && gather_project(policy, error);
    if (!gather_project(policy, error))
        return false;
    const char *name = config_value(&layers->project, KEY_LAUNCHER);
    if (name == NULL || read_launcher(policy, name, error))
        return true;
    autofree char *word = text_shell_word(name);
    return policy->scope.launcher == NULL &&
           advise(error, _("%s names it. To create it: scopeshelf new %s"), policy->project.path,
                  word);
}

bool layers_read_answers(const Policy *policy, Config *answers, Error *error)
{
    const PolicyMode mode = policy->input.mode;
    autofree char *real = policy->workspace ? file_real_path(policy->workspace) : NULL;
    return real == NULL || mode == POLICY_LAUNCHER || mode == POLICY_SETTINGS ||
           answers_read(policy->input.machine, real, answers, error);
}
